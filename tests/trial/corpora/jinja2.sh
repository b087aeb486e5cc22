apt-get download -qq python3-jinja2=3.1.2-1+deb12u3
dpkg -x ./*.deb package
mv package/usr/lib/python3/dist-packages/jinja2 .
cp package/usr/share/doc/python3-jinja2/copyright LICENSE
rm -r package ./*.deb
echo __pycache__ > .gitignore
cat > README.md <<'END'
# jinja2

There are no tests. `python3` imports this copy of `jinja2` when it is run from this directory, or with `PYTHONPATH=.`. It needs MarkupSafe.
END
