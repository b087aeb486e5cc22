apt-get download -qq pylint=2.16.2-2
dpkg -x ./*.deb package
mv package/usr/lib/python3/dist-packages/{pylint,pylint-*-info} .
cp package/usr/share/doc/pylint/copyright LICENSE
rm -r package ./*.deb
apt-get download -qq python3-astroid=2.14.2-1 python3-dill=0.3.6-1 python3-isort=5.6.4-1 \
  python3-lazy-object-proxy=1.9.0-1+b1 python3-mccabe=0.7.0-1 python3-platformdirs=2.6.0-1 \
  python3-toml=0.10.2-1 python3-tomlkit=0.11.7-1 python3-typing-extensions=4.4.0-1 python3-wrapt=1.14.1-2+b2
for archive in ./*.deb; do dpkg -x "$archive" package; done
mv package/usr/lib/python3/dist-packages .dependencies
rm -r package ./*.deb
printf '%s\n' __pycache__ .dependencies > .gitignore
cat > README.md <<'END'
# pylint

There are no tests. Run this copy from this directory with `PYTHONPATH=$PWD:$PWD/.dependencies python3 -m pylint FILE`.
END
