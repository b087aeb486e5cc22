apt-get download -qq python3-docutils=0.19+dfsg-6 docutils-common=0.19+dfsg-6 python3-roman=3.3-3
for archive in ./*.deb; do dpkg -x "$archive" package; done
mv package/usr/lib/python3/dist-packages/{docutils,roman.py} .
# Debian installs the stylesheets, templates and include files separately; restore the upstream layout.
cp -rL package/usr/share/docutils/{parsers,writers} docutils
sed -i 's/^_debian_package = 1/_debian_package = 0/' docutils/__init__.py
cp package/usr/share/doc/python3-docutils/copyright LICENSE
rm -r package ./*.deb
echo __pycache__ > .gitignore
cat > README.md <<'END'
# docutils

There are no tests. Run this copy from this directory with `python3 -m docutils --writer=html5 FILE` (or `pseudoxml`, `latex`, `manpage`, ...).
END
