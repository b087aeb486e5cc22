apt-get download -qq python3-markdown=3.4.1-2+deb12u1
dpkg -x ./*.deb package
mv package/usr/lib/python3/dist-packages/{markdown,Markdown-*-info} .
cp package/usr/share/doc/python3-markdown/copyright LICENSE
rm -r package ./*.deb
echo __pycache__ > .gitignore
cat > README.md <<'END'
# markdown

There are no tests. `python3` imports this copy of `markdown` when it is run from this directory, or with `PYTHONPATH=.`.
END
