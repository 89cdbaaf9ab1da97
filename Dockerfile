FROM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm ci --ignore-scripts --omit=dev --omit=optional

FROM node:24-slim
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
RUN ln -s /app/dist/src/cli/main.js /usr/local/bin/rushgate && install -d -o node -g node -m 700 /spool
ENV NODE_ENV=production HOST=0.0.0.0 RUSHGATE_SPOOL_DIR=/spool
USER node
EXPOSE 3000
ENTRYPOINT ["rushgate"]
CMD ["serve"]
