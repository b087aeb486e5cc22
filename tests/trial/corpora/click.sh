apt-get download -qq python3-click=8.1.3-2
dpkg -x ./*.deb package
mv package/usr/lib/python3/dist-packages/click .
cp package/usr/share/doc/python3-click/copyright LICENSE
rm -r package ./*.deb
echo __pycache__ > .gitignore
cat > README.md <<'END'
# click

There are no tests. `python3` imports this copy of `click` when it is run from this directory, or with `PYTHONPATH=.`.
END
