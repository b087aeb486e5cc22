tar -xzf "$(npm pack --silent mongodb@8.0.0)" --strip-components=1 package/src package/LICENSE.md
rm ./*.tgz
echo '{ "name": "mongodb", "version": "8.0.0" }' > package.json
npm install --silent --save-exact --ignore-scripts --no-bin-links --no-package-lock \
  @mongodb-js/saslprep@1.6.8 bson@8.0.0 mongodb-connection-string-url@8.0.0 @types/node@26.6.13 mongodb-client-encryption@8.0.0
echo node_modules > .gitignore
cat > tsconfig.json <<'END'
{
  "compilerOptions": {
    "target": "es2023",
    "module": "preserve",
    "lib": ["esnext"],
    "types": ["node"],
    "strict": true,
    "useUnknownInCatchVariables": false,
    "useDefineForClassFields": false,
    "skipLibCheck": true,
    "noEmit": true
  },
  "include": ["src"]
}
END
cat > README.md <<'END'
# mongodb

Type-check with `tsc`. There are no tests and there is no server; run a script that imports `./src` with `esbuild --bundle --platform=node --packages=external script.ts | node`.
END
# Suppress the errors from TypeScript 7, newer Node.js types and absent optional dependencies.
sed -i -e '271i // @ts-expect-error' -e '283i // @ts-expect-error' -e '290i // @ts-expect-error' src/cmap/auth/scram.ts
sed -i -e '196i // @ts-expect-error' -e '22i // @ts-expect-error' src/deps.ts
sed -i '1i // @ts-nocheck' src/mongo_logger.ts
sed -i -e '33i // @ts-expect-error' -e '54i // @ts-expect-error' -e '60i // @ts-expect-error' src/cmap/auth/aws4.ts
sed -i -e '475i // @ts-expect-error' src/client-side-encryption/state_machine.ts
