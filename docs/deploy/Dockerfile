# From the repository's root: docker build -f docs/deploy/Dockerfile -t dlmp .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make build && go run ./cmd/dist -notices -out bin

# The binary is static, and has the browser's files, the bundled resources and the time zones inside it.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/bin/dlmp /usr/local/bin/dlmp
COPY --from=build /src/LICENSE /src/bin/THIRD-PARTY-NOTICES.txt /usr/share/doc/dlmp/
COPY --from=build /usr/share/doc/ca-certificates/copyright /usr/share/doc/ca-certificates/
ENV PATH=/usr/local/bin
WORKDIR /srv/dlmp
USER 65532:65532
ENTRYPOINT ["dlmp"]
