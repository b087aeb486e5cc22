apt-get download -qq scons=4.4.0+dfsg-1
dpkg -x ./*.deb package
mv package/usr/lib/python3/dist-packages/SCons .
cp package/usr/share/doc/scons/copyright LICENSE
rm -r package ./*.deb
echo __pycache__ > .gitignore
cat > README.md <<'END'
# SCons

There are no tests. Run this copy from this directory with `PYTHONPATH=$PWD python3 -m SCons -C DIRECTORY`, where DIRECTORY has an SConstruct file.
END
