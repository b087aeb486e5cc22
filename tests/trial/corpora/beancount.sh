apt-get download -qq python3-beancount=2.3.5-2+b1
dpkg -x ./*.deb package
mv package/usr/lib/python3/dist-packages/beancount .
cp package/usr/share/doc/python3-beancount/copyright LICENSE
rm -r package ./*.deb
apt-get download -qq python3-dateutil=2.8.2-2 python3-ply=3.11-5 python3-six=1.16.0-4 \
  python3-pytest=7.2.1-2 python3-pluggy=1.0.0+repack-1 python3-iniconfig=1.1.1-2 python3-packaging=23.0-1 python3-attr=22.2.0-1 python3-py=1.11.0-1
for archive in ./*.deb; do dpkg -x "$archive" package; done
mv package/usr/lib/python3/dist-packages .dependencies
rm -r package ./*.deb
find . -type l -delete
printf '%s\n' __pycache__ .pytest_cache .dependencies > .gitignore
cat > README.md <<'END'
# beancount

Run a test module from this directory with `PYTHONPATH=$PWD:$PWD/.dependencies python3 -m pytest beancount/ops/pad_test.py`.
Tests that need lxml, bottle, the network or the example ledgers cannot run here.
END
