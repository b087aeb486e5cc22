apt-get download -qq python3-whoosh=2.7.4+git6-g9134ad92-7
dpkg -x ./*.deb package
mv package/usr/lib/python3/dist-packages/whoosh .
cp package/usr/share/doc/python3-whoosh/copyright LICENSE
rm -r package ./*.deb
echo __pycache__ > .gitignore
cat > README.md <<'END'
# whoosh

There are no tests. `python3` imports this copy of `whoosh` when it is run from this directory, or with `PYTHONPATH=.`.
END
