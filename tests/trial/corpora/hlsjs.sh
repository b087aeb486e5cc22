tar -xzf "$(npm pack --silent hls.js@1.7.5)" --strip-components=1 package/src package/LICENSE
rm ./*.tgz
cat > package.json <<'END'
{
  "name": "hls.js",
  "version": "1.7.5",
  "private": true,
  "engines": { "node": ">=26" },
  "dependencies": {
    "@svta/cml-cmcd": "2.4.0",
    "@svta/cml-id3": "1.0.6",
    "@svta/cml-structured-field-values": "1.1.3",
    "@svta/cml-utils": "1.5.0",
    "eventemitter3": "5.0.4",
    "url-toolkit": "2.2.5"
  }
}
END
npm install --silent --no-package-lock --no-bin-links --no-audit --ignore-scripts --legacy-peer-deps
echo node_modules > .gitignore
cat > tsconfig.json <<'END'
{
  "compilerOptions": {
    "target": "es2022",
    "module": "preserve",
    "lib": ["esnext", "dom"],
    "types": [],
    "strict": false,
    "strictNullChecks": true,
    "useDefineForClassFields": false,
    "skipLibCheck": true,
    "noEmit": true
  },
  "include": ["src"]
}
END
{
  echo '// Defines the build constants and the browser globals that src needs under Node.js.'
  echo 'globalThis.self = globalThis;'
  echo "globalThis.location = new URL('http://localhost/');"
  echo "globalThis.__VERSION__ = '1.7.5';"
  grep -oE '__USE_[A-Z0-9_]+' src/define-plugin.d.ts | sed 's/.*/globalThis.& = true;/'
} > node-globals.cjs
cat > README.md <<'END'
# hls.js

Type-check with `tsc`. There are no tests; run a script that imports from `./src` with `esbuild --bundle --platform=node script.ts | node -r ./node-globals.cjs`.
END
