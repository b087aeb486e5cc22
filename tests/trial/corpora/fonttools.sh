apt-get download -qq python3-fonttools=4.38.0-1+deb12u1
dpkg -x ./*.deb package
mv package/usr/lib/python3/dist-packages/fontTools .
cp package/usr/share/doc/python3-fonttools/copyright LICENSE
rm -r package ./*.deb
# The Cython extensions would shadow the Python modules they were compiled from.
find fontTools \( -name '*.so' -o -name '*.c' \) -delete
echo __pycache__ > .gitignore
cat > README.md <<'END'
# fontTools

There are no tests or sample fonts; `fontTools.fontBuilder` can build a font. `python3` imports this copy of `fontTools` when it is run from this directory, or with `PYTHONPATH=.`.
Run the command-line tools as `python3 -m fontTools.ttx` and so on. Optional dependencies (fs, lxml, brotli, uharfbuzz) are not included.
END
