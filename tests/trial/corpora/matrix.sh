tar -xzf "$(npm pack --silent matrix-js-sdk@45.4.0)" --strip-components=1 package/src package/LICENSE
rm ./*.tgz
echo '{ "name": "matrix-js-sdk", "private": true }' > package.json
npm install --silent --save-exact --ignore-scripts --no-bin-links --no-package-lock \
  @matrix-org/matrix-sdk-crypto-wasm@19.3.1 @types/events@3.0.3 @types/node@26.6.13 @types/sdp-transform@3.0.0 \
  another-json@0.2.0 base-x@5.0.1 bs58@6.0.0 content-type@3.1.1 events@3.3.0 is-network-error@1.3.2 \
  loglevel@1.9.2 matrix-events-sdk@0.0.1 matrix-widget-api@1.20.0 p-retry@9.0.0 re2js@2.13.1 \
  sdp-transform@3.0.0 undici-types@8.9.0 unhomoglyph@1.0.6
echo node_modules > .gitignore
cat > tsconfig.json <<'END'
{
  "compilerOptions": {
    "target": "es2022",
    "module": "preserve",
    "lib": ["esnext", "dom"],
    "types": ["node"],
    "strict": true,
    "allowImportingTsExtensions": true,
    "useDefineForClassFields": false,
    "skipLibCheck": true,
    "noEmit": true
  },
  "include": ["src"]
}
END
cat > README.md <<'END'
# matrix-js-sdk

Type-check with `tsc`. There are no tests; run a script that imports `./src/matrix` with `esbuild --bundle --platform=node --packages=external script.ts | node`.
END
