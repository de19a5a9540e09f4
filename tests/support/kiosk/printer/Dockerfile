ARG BASE=node:22-slim
FROM $BASE
COPY server.js /srv/server.js
CMD ["node", "/srv/server.js"]
