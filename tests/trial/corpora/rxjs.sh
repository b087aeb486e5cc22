tar -xzf "$(npm pack --silent rxjs@7.8.2)" --strip-components=1 package/src package/LICENSE.txt
rm ./*.tgz
rm src/tsconfig.*.json src/Rx.global.js
# This release predates the DOM types of TypeScript 7.
sed -i "s/send(serializer!(x!))/send(serializer!(x!) as string)/" src/internal/observable/dom/WebSocketSubject.ts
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
# rxjs

Type-check with `tsc`. There are no tests; run a script that imports `./src/index` with `esbuild --bundle --platform=node script.ts | node`.
END
