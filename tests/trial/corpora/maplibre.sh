archive=$(npm pack --silent maplibre-gl@6.24.0)
# The tests and benchmarks need unpublished fixtures, a native canvas addon and a toolchain above the size limit.
tar -xzf "$archive" --strip-components=1 --exclude='*.test.ts' --exclude='*.bench.ts' \
  --exclude=package/src/util/test --exclude=package/src/ui/map_tests package/src package/LICENSE.txt
rm "$archive"
echo '{ "name": "maplibre-gl", "version": "6.24.0", "private": true, "type": "module" }' > package.json
npm install --silent --save-exact --ignore-scripts --no-bin-links --no-package-lock \
  @mapbox/jsonlint-lines-primitives@2.0.3 @mapbox/point-geometry@1.1.0 @mapbox/tiny-sdf@2.3.0 \
  @mapbox/unitbezier@1.0.0 @mapbox/vector-tile@3.0.0 @maplibre/geojson-vt@7.1.1 \
  @maplibre/maplibre-gl-style-spec@27.7.0 @maplibre/mlt@1.6.1 @maplibre/vt-pbf@4.3.5 \
  @types/geojson@7946.0.16 @types/murmurhash-js@1.0.7 @types/node@26.6.13 @types/offscreencanvas@2019.7.3 \
  bidi-js@1.1.0 earcut@3.3.0 gl-matrix@3.4.4 json-stringify-pretty-compact@4.0.0 kdbush@4.1.0 minimist@1.2.8 \
  murmurhash-js@1.0.0 pbf@5.2.1 potpack@2.1.0 protocol-buffers-schema@3.6.1 quickselect@3.0.0 \
  require-from-string@2.0.2 tinyqueue@3.0.0 undici-types@8.9.0 zustand@5.1.2
echo node_modules > .gitignore
cat > tsconfig.json <<'END'
{
  "compilerOptions": {
    "target": "es2022",
    "module": "preserve",
    "lib": ["esnext", "dom"],
    "types": ["node", "geojson", "offscreencanvas"],
    "strict": false,
    "allowImportingTsExtensions": true,
    "useDefineForClassFields": false,
    "skipLibCheck": true,
    "noEmit": true
  },
  "include": ["src"]
}
END
cat > README.md <<'END'
# MapLibre GL JS

Type-check with `tsc`. There are no tests; run a script that imports modules from `./src` with `esbuild --bundle --platform=node script.ts | node`.
END
