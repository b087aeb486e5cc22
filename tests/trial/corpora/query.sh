tar -xzf "$(npm pack --silent @tanstack/query-core@5.109.2)" --strip-components=1 package/src package/LICENSE
rm ./*.tgz
echo 'declare const process: { env: Record<string, string | undefined> }' > src/environment.d.ts
cat > tsconfig.json <<'END'
{
  "compilerOptions": {
    "target": "es2022",
    "module": "preserve",
    "lib": ["esnext", "dom"],
    "types": [],
    "strict": true,
    "useDefineForClassFields": false,
    "skipLibCheck": true,
    "noEmit": true
  },
  "include": ["src"]
}
END
cat > README.md <<'END'
# @tanstack/query-core

Type-check with `tsc`. There are no tests; run a script that imports `./src/index` with `esbuild --bundle --platform=node script.ts | node`.
END
