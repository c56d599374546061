version: "2"

run:
  timeout: 30m # in CI it shares the cores with the tests, and yields to them

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, gci]
  exclusions:
    paths: [_templ\.go$]
  settings:
    gci:
      sections: [standard, default, localmodule]

linters:
  default: standard
  enable: &added
    - asasalint
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - exhaustive
    - forbidigo
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - godox
    - gosec
    - intrange
    - makezero
    - mirror
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - noctx
    - nolintlint
    - nosprintfhostport
    - reassign
    - revive
    - rowserrcheck
    - sloglint
    - sqlclosecheck
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting

  exclusions:
    presets: [std-error-handling]
    # govet stands in for go vet, so it alone reads templ's output too.
    generated: disable
    rules:
      - path: _templ\.go$
        linters: *added
      - path: _templ\.go$
        linters: [errcheck, ineffassign, staticcheck, unused]
      - path: _test\.go$
        linters: [bodyclose, forbidigo, gocognit, gosec, noctx, unparam]
      - path-except: ^gameserver/(world|games|replication|facade|maps|script|bridge|console|restarts)/
        linters: [forbidigo]

  settings:
    exhaustive:
      default-signifies-exhaustive: true
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$
          msg: the simulation knows only the step's time
        - pattern: ^rand\.(N|Int.*|Uint.*|.*Float\d+|Perm|Shuffle|Read|Text)$
          msg: the simulation knows only the step's seed
        - pattern: ^lua\.LTable\.Next$
          msg: it never ends on a small table of a script; use sandbox.Walk
    revive:
      enable-default-rules: true
      rules:
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,*testing.B,testing.TB" }]
    gocognit:
      min-complexity: 25
    gosec:
      excludes:
        - G104 # errcheck covers unchecked errors
        - G115 # flags every integer conversion, bounded or not
        - G304 # operators name the files that a server reads
        - G404 # the simulation's randomness is seeded on purpose
        - G703 # as G304
    nolintlint:
      require-explanation: true
      require-specific: true
    thelper:
      test: { begin: false }
      tb: { begin: false, name: false }
      benchmark: { begin: false }

    # Imports point one way. In each rule, "allow" lists exceptions to "deny",
    # and a trailing $ means that package alone. A strict rule denies all that
    # it does not allow. cmd/dlmp/layout_test.go tries the rules.
    depguard:
      rules:
        everywhere:
          list-mode: lax
          files:
            - "!$test"
            - "!${base-path}/{web/browsertest,gameserver/storage/pgtest,authsite/sitetest,authsite/database/dbtest,cmd/app/certs/acmetest,authsite/steam/steamtest,gameserver/transport/udp/udptest,authsite/matchmaking/matchtest,authsite/matchmaking/redistest,authsite/matchmaking/localcluster/clustertest,gameserver/agones/agonestest}/**"
          deny:
            - { pkg: dlmp/cmd/app/certs/acmetest, desc: only tests stand in for a certificate authority }
            - { pkg: dlmp/authsite/steam/steamtest, desc: only tests stand in for Steam }
            - { pkg: dlmp/authsite/sitetest, desc: only tests start a site this way }
            - { pkg: dlmp/authsite/database/dbtest, desc: only tests choose a backend this way }
            - { pkg: dlmp/web/browsertest, desc: only tests drive a browser }
            - { pkg: github.com/chromedp, desc: only tests drive a browser }
            - { pkg: dlmp/gameserver/storage/pgtest, desc: only tests start a PostgreSQL }
            - { pkg: dlmp/gameserver/testtool, desc: only tests skip }
            - { pkg: dlmp/authsite/matchmaking/matchtest, desc: only tests make matches this way }
            - { pkg: dlmp/authsite/matchmaking/redistest, desc: only tests start a Redis }
            - { pkg: dlmp/authsite/matchmaking/localcluster/clustertest, desc: only tests start a cluster this way }
            - { pkg: dlmp/gameserver/agones/agonestest, desc: only tests stand in for the matchmaking API }
            - { pkg: dlmp/gameserver/transport/udp/udptest, desc: only tests spoil a network }
        main:
          list-mode: strict
          files: ["!$test", "${base-path}/cmd/dlmp/**"]
          allow: [dlmp/cmd/app$]
        app:
          list-mode: lax
          files: ["!$test", "${base-path}/cmd/app/**"]
          allow: [dlmp/cmd/app]
          deny:
            - { pkg: dlmp/cmd/, desc: the other commands are not shipped }
        below-cmd:
          list-mode: lax
          files: ["!$test", "!${base-path}/cmd/**", "!${base-path}/resources/**"]
          deny:
            - { pkg: dlmp/cmd, desc: cmd wires the rest together }
            - { pkg: dlmp/resources, desc: cmd/app hands in the bundled resources }
        resources:
          list-mode: lax
          files: ["!$test", "${base-path}/resources/**"]
          allow: [dlmp/resources, dlmp/views]
          deny:
            - { pkg: dlmp/, desc: bundled resources use only views and the public SDK }
        views-and-web:
          list-mode: lax
          files: ["!$test", "${base-path}/views/**", "${base-path}/web/**", "${base-path}/migrations/**"]
          allow: [dlmp/gameserver/testtool, dlmp/migrations, dlmp/views, dlmp/web]
          deny:
            - { pkg: dlmp/, desc: "both planes import this, so it imports neither" }

        web:
          list-mode: lax
          files: ["!$test", "${base-path}/web/*.go", "${base-path}/migrations/**"]
          deny:
            - { pkg: dlmp/, desc: embedded files import nothing of ours }

        authsite:
          list-mode: lax
          files: ["!$test", "${base-path}/authsite/**", "!${base-path}/authsite/{sitetest,database/dbtest,matchmaking/matchtest,matchmaking/redistest}/**"]
          deny:
            - { pkg: dlmp/gameserver, desc: the site imports nothing from the game server }
        site-rules:
          list-mode: lax
          files:
            - "!$test"
            - ${base-path}/authsite/{accounts,audit,database,deletions,keyring,moderation,onetime,passkeys,roles,servers,settings,steam,throttle,login/shortcode}/*.go
            - ${base-path}/authsite/matchmaking/**
          deny:
            - { pkg: dlmp/authsite/admin, desc: &no-pages "the site's rules and matchmaking know no page" }
            - { pkg: dlmp/authsite/login$, desc: *no-pages }
            - { pkg: dlmp/authsite/pages, desc: *no-pages }
            - { pkg: dlmp/authsite/profile, desc: *no-pages }
            - { pkg: dlmp/authsite/ranked, desc: *no-pages }
            - { pkg: dlmp/views, desc: *no-pages }
            - { pkg: dlmp/web, desc: *no-pages }
            - { pkg: github.com/a-h/templ, desc: *no-pages }
            - { pkg: github.com/labstack/, desc: *no-pages }
        # The roles share only the record, and the record knows no role.
        match-roles:
          list-mode: lax
          files:
            - "!$test"
            - ${base-path}/authsite/matchmaking/*.go
            - ${base-path}/authsite/matchmaking/{api,matcher,matcher/lineup,allocator,allocator/kube,maintenance,cache,ladder,glicko}/*.go
          deny:
            - { pkg: dlmp/authsite/matchmaking/allocator$, desc: &roles "roles meet in PostgreSQL, so that each can run alone" }
            - { pkg: dlmp/authsite/matchmaking/api$, desc: *roles }
            - { pkg: dlmp/authsite/matchmaking/maintenance$, desc: *roles }
            - { pkg: dlmp/authsite/matchmaking/matcher$, desc: *roles }
            - { pkg: dlmp/authsite/matchmaking/localcluster, desc: a role cannot tell the local cluster from a real one }
        match-record:
          list-mode: lax
          files: ["!$test", "${base-path}/authsite/matchmaking/*.go"]
          deny:
            - { pkg: dlmp/authsite/matchmaking/, desc: the record is beneath all of matchmaking }
            - { pkg: github.com/redis/, desc: PostgreSQL alone decides }
        redis:
          list-mode: lax
          files: ["!$test", "${base-path}/{authsite,gameserver}/**", "!${base-path}/authsite/matchmaking/{cache,redistest}/**"]
          deny:
            - { pkg: github.com/redis/, desc: all use of Redis is in cache }
        link:
          list-mode: lax
          files: ["!$test", "${base-path}/authsite/link/**"]
          allow: [dlmp/authsite/token$]
          deny:
            - { pkg: dlmp/, desc: link imports only token }
        contracts:
          list-mode: lax
          files: ["!$test", "${base-path}/authsite/token/**", "${base-path}/gameserver/protocol/**"]
          deny:
            - { pkg: dlmp/, desc: protocol and token import nothing of ours }

        gameserver:
          list-mode: lax
          files: ["!$test", "${base-path}/gameserver/**"]
          allow: [dlmp/authsite/link$, dlmp/authsite/token$]
          deny:
            - { pkg: dlmp/authsite, desc: the game server knows the site only by token and link }
            - { pkg: dlmp/gameserver$, desc: "call upward through a small interface, declared here" }
            - { pkg: dlmp/migrations, desc: the site's database is out of reach }
        agones:
          list-mode: lax
          files: ["!$test", "${base-path}/gameserver/agones/*.go"]
          allow: [dlmp/authsite/link$, dlmp/authsite/token$]
          deny:
            - { pkg: dlmp/, desc: the game is handed in }
        leaves:
          list-mode: lax
          files:
            - "!$test"
            - ${base-path}/gameserver/script/sandbox/**
            - ${base-path}/gameserver/spelling/**
            - ${base-path}/gameserver/storage/**
            - ${base-path}/gameserver/stricttoml/**
            - ${base-path}/gameserver/textfile/**
          allow: [dlmp/gameserver/script/sandbox, dlmp/gameserver/spelling, dlmp/gameserver/storage/pgprograms, dlmp/gameserver/testtool, dlmp/gameserver/textfile]
          deny:
            - { pkg: dlmp/, desc: a leaf imports only other leaves }

        transport:
          list-mode: lax
          files: ["!$test", "${base-path}/gameserver/transport/**"]
          allow: [dlmp/gameserver/protocol, dlmp/gameserver/transport]
          deny:
            - { pkg: dlmp/, desc: a carrier knows only the wire contract }

        records:
          list-mode: lax
          files: ["!$test", "${base-path}/gameserver/{telemetry,restarts}/**"]
          allow: [dlmp/authsite/link$]
          deny:
            - { pkg: dlmp/, desc: what the panel reads knows only the link's messages }

        # gateway, script → console → facade → replication, bridge, games/*, maps → world
        below-script:
          list-mode: lax
          files: ["!$test", "${base-path}/gameserver/{admission,console,facade,replication,bridge,games,maps,mapfile,voice,world}/**"]
          deny:
            - { pkg: dlmp/gameserver/gateway, desc: gateway is above this package }
            - { pkg: dlmp/gameserver/script, desc: script is above this package }
        below-console:
          list-mode: lax
          files: ["!$test", "${base-path}/gameserver/{facade,replication,bridge,games,maps,mapfile,voice,world}/**"]
          deny:
            - { pkg: dlmp/gameserver/console, desc: console is above this package }
        below-facade:
          list-mode: lax
          files: ["!$test", "${base-path}/gameserver/{replication,bridge,games,maps,mapfile,voice,world}/**"]
          deny:
            - { pkg: dlmp/gameserver/facade, desc: facade is above this package }
        world:
          list-mode: lax
          files: ["!$test", "${base-path}/gameserver/world/**"]
          allow: [dlmp/gameserver/protocol, dlmp/gameserver/spelling, dlmp/gameserver/world]
          deny:
            - { pkg: dlmp/, desc: world is the lowest layer }

        game-contracts:
          list-mode: lax
          files: ["!$test", "${base-path}/gameserver/games/*.go", "${base-path}/gameserver/games/{session,race,hill}/**"]
          deny:
            - { pkg: dlmp/gameserver/games/, desc: a session and a type of game meet only in games }
            - { pkg: dlmp/gameserver/maps, desc: "maps imports games, not the reverse" }
        maps:
          list-mode: lax
          files: ["!$test", "${base-path}/gameserver/maps/**"]
          deny:
            - { pkg: dlmp/gameserver/games/, desc: maps knows only the contracts in games }
        # The formats of mapfile and runfile describe races, so those two may name a type.
        game-types:
          list-mode: lax
          files: ["!$test", "${base-path}/gameserver/{script,console,facade,replication,bridge,games/editor}/**"]
          allow: [dlmp/gameserver/games/editor, dlmp/gameserver/games/session]
          deny:
            - { pkg: dlmp/gameserver/games/, desc: the server hands in the game types }

        # world and games, with all of ours that they import.
        pure-rules:
          list-mode: strict
          files: ["!$test", "${base-path}/gameserver/{world,games,maps,protocol,spelling}/**"]
          allow:
            - $gostd
            - dlmp/gameserver/games
            - dlmp/gameserver/maps
            - dlmp/gameserver/protocol
            - dlmp/gameserver/spelling
            - dlmp/gameserver/world
            - github.com/agnivade/levenshtein
            - github.com/go-json-experiment/json
          deny:
            - { pkg: crypto/tls, desc: &pure "the rules import no network, file, SQL or Lua" }
            - { pkg: database/, desc: *pure }
            - { pkg: net, desc: *pure }
            - { pkg: os, desc: *pure }
            - { pkg: syscall, desc: *pure }
        # forbidigo holds the rest of this rule.
        seeded:
          list-mode: lax
          files: ["!$test", "${base-path}/gameserver/{world,games,replication,facade,maps,script}/**"]
          deny:
            - { pkg: crypto/rand, desc: the simulation knows only the step's seed }
