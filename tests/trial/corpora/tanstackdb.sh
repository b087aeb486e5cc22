archive=$(npm pack --silent @tanstack/db@0.15.2)
tar -xzf "$archive" --strip-components=1 package/src package/LICENSE
rm "$archive"
echo '{ "name": "@tanstack/db", "private": true }' > package.json
npm install --silent --save-exact --ignore-scripts --no-bin-links --no-package-lock --legacy-peer-deps \
  @standard-schema/spec@1.1.0 @tanstack/db-ivm@0.2.0 @tanstack/pacer-lite@0.2.2 fractional-indexing@3.3.0 \
  @types/node@26.6.13 undici-types@8.9.0
echo node_modules > .gitignore
cat > tsconfig.json <<'END'
{
  "compilerOptions": {
    "target": "es2022",
    "module": "preserve",
    "lib": ["es2023", "dom"],
    "types": ["node"],
    "strict": true,
    "noUncheckedIndexedAccess": true,
    "skipLibCheck": true,
    "noEmit": true
  },
  "include": ["src"]
}
END
cat > README.md <<'END'
# TanStack DB

Type-check with `tsc`. There are no tests; run a script that imports `./src/index` with `esbuild --bundle --platform=node script.ts | node`.
END
