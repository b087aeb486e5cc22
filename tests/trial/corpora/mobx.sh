tar -xzf "$(npm pack --silent mobx@7.1.8)" --strip-components=1 package/src package/LICENSE
rm ./*.tgz
# This call type-checks only with the types of Node.js.
sed -i "s/setTimeout(f, /setTimeout(() => f(), /" src/api/autorun.ts
cat > tsconfig.json <<'END'
{
  "compilerOptions": {
    "target": "es2022",
    "module": "preserve",
    "lib": ["esnext", "dom"],
    "types": [],
    "strict": true,
    "noImplicitAny": false,
    "noImplicitThis": false,
    "skipLibCheck": true,
    "noEmit": true
  },
  "include": ["src"]
}
END
cat > README.md <<'END'
# mobx

Type-check with `tsc`. There are no tests; run a script that imports `./src/mobx` with `esbuild --bundle --platform=node --define:__DEV__=true script.ts | node`.
END
