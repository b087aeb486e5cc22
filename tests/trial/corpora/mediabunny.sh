archive=$(npm pack --silent mediabunny@1.66.10)
tar -xzf "$archive" --strip-components=1 --exclude=tsconfig.json package/src package/LICENSE
# The release has shared/ only as JavaScript and declarations.
tar -xzf "$archive" --strip-components=3 --exclude='*.map' package/dist/modules/shared
rm "$archive"
sed -i '/sourceMappingURL/d' shared/*
# The types of Node.js 26 require Symbol.asyncDispose on these four handwritten async generators.
directive='s|^(\t+)|\1// @ts-expect-error No Symbol.asyncDispose\n\1|'
sed -Ei "416$directive; 661$directive; 959$directive" src/media-sink.ts
sed -Ei "721$directive" src/misc.ts
echo '{ "name": "mediabunny", "private": true }' > package.json
npm install --silent --save-dev --save-exact --ignore-scripts --no-bin-links --no-package-lock \
  @types/dom-mediacapture-transform@0.1.11 @types/dom-webcodecs@0.1.13 @types/node@26.6.13 undici-types@8.9.0
echo node_modules > .gitignore
cat > tsconfig.json <<'END'
{
  "compilerOptions": {
    "target": "es2022",
    "module": "preserve",
    "lib": ["es2022", "dom"],
    "types": ["node", "dom-webcodecs", "dom-mediacapture-transform"],
    "strict": true,
    "noUncheckedIndexedAccess": true,
    "useDefineForClassFields": false,
    "skipLibCheck": true,
    "noEmit": true
  },
  "include": ["src"]
}
END
cat > README.md <<'END'
# mediabunny

Type-check with `tsc`. There are no tests; run a script that imports `./src/index` with `esbuild --bundle --platform=node script.ts | node`.
END
