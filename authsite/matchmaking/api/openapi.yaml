openapi: 3.0.3
info:
  title: Downlink matchmaking
  version: "1"
  description: |
    Ranked play: sessions, queues, proposals, assignments and ratings. docs/matchmaking-api.md is the guide.
    Within version 1, answers may gain fields and refusals may gain codes. A request with an unknown field is refused.
servers:
  - url: /api/v1
security:
  - session: []

paths:
  /health:
    get:
      operationId: health
      summary: Whether this process can reach PostgreSQL
      security: []
      responses:
        "200": {$ref: "#/components/responses/Empty"}
        default: {$ref: "#/components/responses/Refusal"}
  /openapi.yaml:
    get:
      operationId: describe
      summary: This file
      security: []
      responses:
        "200":
          description: The description.
          content: {application/yaml: {schema: {type: object}}}
        default: {$ref: "#/components/responses/Refusal"}
  /playlists:
    get:
      operationId: playlists
      summary: The queues
      security: []
      responses:
        "200":
          description: In the operator's order.
          content: {application/json: {schema: {$ref: "#/components/schemas/Playlists"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /regions:
    get:
      operationId: regions
      summary: Where matches can be played
      security: []
      responses:
        "200":
          description: In the operator's order.
          content: {application/json: {schema: {$ref: "#/components/schemas/Regions"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /playlists/{playlist}/leaderboard:
    get:
      operationId: leaderboard
      summary: A playlist's players, the best first
      security: []
      parameters:
        - {name: playlist, in: path, required: true, schema: {type: string}}
        - $ref: "#/components/parameters/Page"
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/Leaderboard"}}}
        "404": {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Refusal"}

  /sessions:
    post:
      operationId: openSession
      summary: Exchange the site's login token for a session
      security: []
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/SessionRequest"}}}
      responses:
        "201":
          description: The session. Its token is shown only here.
          content: {application/json: {schema: {$ref: "#/components/schemas/Session"}}}
        "401": {$ref: "#/components/responses/Refusal"}
        "403": {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Refusal"}
  /sessions/current:
    delete:
      operationId: endSession
      summary: End the session and its sockets
      responses:
        "200": {$ref: "#/components/responses/Empty"}
        default: {$ref: "#/components/responses/Refusal"}
  /state:
    get:
      operationId: state
      summary: Where the player stands
      responses:
        "200": {$ref: "#/components/responses/State"}
        default: {$ref: "#/components/responses/Refusal"}
  /socket:
    get:
      operationId: socket
      summary: A WebSocket that pushes the state
      description: The client sends ClientMessage, first of all a hello with its session. The server sends ServerMessage. Both are text.
      security: []
      responses:
        "101": {description: The socket is open.}
        default: {$ref: "#/components/responses/Refusal"}
  /tickets:
    post:
      operationId: queue
      summary: Enter a queue
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/TicketRequest"}}}
      responses:
        "200": {$ref: "#/components/responses/State"}
        "403": {$ref: "#/components/responses/Refusal"}
        "409": {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Refusal"}
  /tickets/{ticket}:
    delete:
      operationId: cancel
      summary: Leave the queue
      parameters:
        - {name: ticket, in: path, required: true, schema: {type: string}}
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "200": {$ref: "#/components/responses/State"}
        "409": {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Refusal"}
  /matches/{match}/accept:
    post:
      operationId: accept
      summary: Accept a proposal
      parameters: [{$ref: "#/components/parameters/Match"}, {$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {$ref: "#/components/requestBodies/Empty"}
      responses:
        "200": {$ref: "#/components/responses/State"}
        "409": {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Refusal"}
  /matches/{match}/decline:
    post:
      operationId: decline
      summary: Decline a proposal, and take a penalty
      parameters: [{$ref: "#/components/parameters/Match"}, {$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {$ref: "#/components/requestBodies/Empty"}
      responses:
        "200": {$ref: "#/components/responses/State"}
        "409": {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Refusal"}
  /matches/{match}/join:
    post:
      operationId: join
      summary: Get the match's server, and an authorisation to join it
      description: Each call raises the generation, unless it repeats an idempotency key.
      parameters: [{$ref: "#/components/parameters/Match"}, {$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/JoinRequest"}}}
      responses:
        "200":
          description: The assignment.
          content: {application/json: {schema: {$ref: "#/components/schemas/Assignment"}}}
        "403": {$ref: "#/components/responses/Refusal"}
        "409": {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Refusal"}
  /ratings:
    get:
      operationId: ratings
      summary: The player's rating in each playlist
      responses:
        "200":
          description: In the order of the playlists.
          content: {application/json: {schema: {$ref: "#/components/schemas/Ratings"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /history:
    get:
      operationId: history
      summary: The player's matches that got under way and are over, the latest first
      parameters: [{$ref: "#/components/parameters/Page"}]
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/History"}}}
        default: {$ref: "#/components/responses/Refusal"}

  /matches/{match}/manifest:
    post:
      operationId: manifest
      summary: A match server asks what it hosts
      security: [{server: [], signature: []}]
      parameters: [{$ref: "#/components/parameters/Match"}]
      requestBody: {$ref: "#/components/requestBodies/Empty"}
      responses:
        "200":
          description: A pulse with the manifest.
          content: {application/json: {schema: {$ref: "#/components/schemas/Briefing"}}}
        "409": {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Refusal"}
  /matches/{match}/registration:
    post:
      operationId: registration
      summary: A match server is ready for its players
      security: [{server: [], signature: []}]
      parameters: [{$ref: "#/components/parameters/Match"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Route"}}}
      responses:
        "200": {$ref: "#/components/responses/Pulse"}
        default: {$ref: "#/components/responses/Refusal"}
  /matches/{match}/heartbeat:
    post:
      operationId: heartbeat
      summary: A match server is alive
      security: [{server: [], signature: []}]
      parameters: [{$ref: "#/components/parameters/Match"}]
      requestBody: {$ref: "#/components/requestBodies/Empty"}
      responses:
        "200": {$ref: "#/components/responses/Pulse"}
        default: {$ref: "#/components/responses/Refusal"}
  /matches/{match}/result:
    post:
      operationId: result
      summary: A match server reports how the match ended
      security: [{server: [], signature: []}]
      parameters: [{$ref: "#/components/parameters/Match"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/MatchResult"}}}
      responses:
        "200": {$ref: "#/components/responses/Empty"}
        "409": {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Refusal"}

components:
  securitySchemes:
    session: {type: http, scheme: bearer, description: The token of a Session.}
    server: {type: apiKey, in: header, name: Dlmp-Server, description: The server's Ed25519 public key in base64url without padding.}
    signature:
      type: apiKey
      in: header
      name: Dlmp-Signature
      description: That key's signature of "dlmp match v1", a line feed, the path, a line feed and the body, in base64url without padding.

  parameters:
    Match: {name: match, in: path, required: true, schema: {type: string}}
    Page: {name: page, in: query, schema: {type: integer, minimum: 1, maximum: 400, default: 1}}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: A command that has succeeded under this key succeeds again, and does nothing.
      schema: {type: string, pattern: "^[!-~]{1,128}$"}

  requestBodies:
    Empty:
      description: Nothing, or an empty object.
      content: {application/json: {schema: {$ref: "#/components/schemas/Empty"}}}

  responses:
    Empty:
      description: Done.
      content: {application/json: {schema: {$ref: "#/components/schemas/Empty"}}}
    State:
      description: The player's state.
      content: {application/json: {schema: {$ref: "#/components/schemas/State"}}}
    Pulse:
      description: The site's keys and clock, and who must leave.
      content: {application/json: {schema: {$ref: "#/components/schemas/Pulse"}}}
    Refusal:
      description: A refusal.
      headers:
        Retry-After: {description: Seconds to wait. It comes with 429 and 503., schema: {type: integer, minimum: 1}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Refusal"}}}

  schemas:
    Empty: {type: object, additionalProperties: false}
    Refusal:
      type: object
      required: [code, message]
      properties:
        code:
          type: string
          x-extensible-enum: [
            malformed, unknown_field, bad_idempotency_key, bad_page, bad_protocol_revision, bad_latencies, bad_routes, not_websocket,
            bad_route, bad_result, no_relay, unreachable, no_usable_region,
            no_session, bad_login_token, bad_signature, banned, not_allowed, guest, steam_required, penalised, wrong_server,
            not_found, unknown_playlist, unknown_ticket, unknown_match, method_not_allowed, timeout,
            already_queued, already_matched, too_late, not_running, not_bound, conflicting_result, idempotency_key_reused,
            too_large, rate_limited, too_many_sockets, internal, unavailable]
        message: {type: string, description: Plain text that is fit for a player.}
    Playlists:
      type: object
      required: [playlists]
      properties:
        playlists: {type: array, items: {$ref: "#/components/schemas/Playlist"}}
    Playlist:
      type: object
      required: [id, name, mode, team_size, require_steam, max_latency_ms]
      properties:
        id: {type: string}
        name: {type: string}
        mode: {type: string, description: The resource that runs its matches.}
        team_size: {type: integer, minimum: 1, description: Of each of the two teams.}
        require_steam: {type: boolean}
        max_latency_ms: {type: integer, description: "A ticket stays out of slower regions, unless it has no faster one."}
    Regions:
      type: object
      required: [regions]
      properties:
        regions: {type: array, items: {$ref: "#/components/schemas/Region"}}
    Region:
      type: object
      required: [id, name, require_relay]
      properties:
        id: {type: string}
        name: {type: string}
        probe_url: {type: string, description: Time a GET of this to learn the latency.}
        require_relay: {type: boolean, description: "Its assignments have only a relay route, which a browser cannot use."}
    SessionRequest:
      type: object
      additionalProperties: false
      required: [login_token]
      properties:
        login_token: {type: string, description: "From the site, for the audience matchmaking. It works once, for a minute."}
    Session:
      type: object
      required: [token, expires_at, account, name, steam]
      properties:
        token: {type: string}
        expires_at: {type: string, format: date-time}
        account: {type: string}
        name: {type: string}
        steam: {type: boolean, description: Whether the account has a linked Steam identity.}
    TicketRequest:
      type: object
      additionalProperties: false
      required: [playlist, latencies, routes]
      properties:
        playlist: {type: string}
        latencies:
          type: object
          description: Milliseconds by region. The ticket is matched only in a region that is named here.
          minProperties: 1
          additionalProperties: {type: integer, minimum: 0, maximum: 10000}
        routes:
          type: array
          description: The fields of a Route that the client can follow. A match starts only if its server has one of them.
          minItems: 1
          uniqueItems: true
          items: {type: string, enum: [direct, websocket, relay]}
    JoinRequest:
      type: object
      additionalProperties: false
      required: [protocol_revision]
      properties:
        protocol_revision: {type: integer, minimum: 1, maximum: 65535, description: Of the game's wire protocol that the client will speak.}
    State:
      type: object
      required: [revision, phase, time]
      properties:
        revision: {type: integer, format: int64, minimum: 0, description: "Of two states, keep the one with the greater."}
        phase: {type: string, enum: [idle, queued, proposed, allocating, assigned, settling]}
        time: {type: string, format: date-time, description: "The server's clock, for countdowns."}
        ticket: {$ref: "#/components/schemas/Ticket"}
        match: {$ref: "#/components/schemas/Match"}
        penalty: {$ref: "#/components/schemas/Penalty"}
    Ticket:
      type: object
      description: The player's latest. While the phase is idle, it has ended.
      required: [id, playlist, queued_at]
      properties:
        id: {type: string}
        playlist: {type: string}
        queued_at: {type: string, format: date-time}
        ended: {type: string, enum: [cancelled, absent, expired, removed, declined, unanswered, outage, no_route, played]}
        avoids: {type: array, items: {$ref: "#/components/schemas/Avoidance"}}
        excused: {type: boolean, description: One of its matches has failed. Declining a later one or leaving it unanswered brings no penalty.}
    Avoidance:
      type: object
      description: A region that the ticket keeps out of, because it has failed. No new revision marks its end.
      required: [region, fault, until]
      properties:
        region: {type: string}
        fault: {type: string, enum: [no_server, no_route]}
        until: {type: string, format: date-time}
    Penalty:
      type: object
      description: No new revision marks its end.
      required: [offence, ends_at]
      properties:
        offence: {type: string, enum: [declined, unanswered, abandoned]}
        ends_at: {type: string, format: date-time}
    Match:
      type: object
      description: A match as one of its players sees it. In a state it is the ticket's latest, so while the phase is idle or queued it is over.
      required: [id, playlist, region, status, size, accepted, slot, team]
      properties:
        id: {type: string}
        playlist: {type: string}
        region: {type: string}
        status: {type: string, enum: [proposed, allocating, starting, running, reported, finished, dissolved, failed, undelivered, unsound]}
        size: {type: integer, description: How many players it has.}
        accepted: {type: integer, description: How many of them have accepted.}
        slot: {type: integer, minimum: 1}
        team: {type: integer, minimum: 1, maximum: 2}
        answer: {type: string, enum: [accepted, declined]}
        accept_by: {type: string, format: date-time, description: While it is proposed.}
        join_by: {type: string, format: date-time, description: While it is running. It is for a player's first arrival.}
        started_at: {type: string, format: date-time}
        ended_at: {type: string, format: date-time}
        outcome: {type: string, enum: [win, loss, draw], description: Once it is finished.}
        players: {type: array, items: {$ref: "#/components/schemas/Player"}, description: "By slot, once all have accepted."}
    Player:
      type: object
      required: [slot, team, name]
      properties:
        slot: {type: integer, minimum: 1}
        team: {type: integer, minimum: 1, maximum: 2}
        name: {type: string, description: Empty once the account is deleted.}
        score: {type: integer, description: This and the rest come once the match is finished.}
        abandoned: {type: boolean}
        rating_before: {type: number}
        rating_after: {type: number}
    Assignment:
      type: object
      required: [match, slot, generation, server_key, route, token, expires_at]
      properties:
        match: {type: string}
        slot: {type: integer, minimum: 1}
        generation: {type: integer, minimum: 1}
        server_key: {type: string, description: "The server's Ed25519 public key in base64url, to be pinned."}
        route: {$ref: "#/components/schemas/Route"}
        token: {type: string, description: "The join authorisation, for the Login message. It works once."}
        expires_at: {type: string, format: date-time}
    Route:
      type: object
      additionalProperties: false
      properties:
        direct:
          type: object
          additionalProperties: false
          required: [udp, origin]
          properties:
            udp: {type: string, description: "The carrier's host:port."}
            origin: {type: string, description: Serves the map and views.}
        websocket: {type: string, description: "A wss:// origin for browsers, whose https:// twin serves /play."}
        relay: {type: string, description: An opaque Steam Datagram Relay route.}
    Standing:
      type: object
      required: [playlist, name, rating, deviation, wins, losses, draws]
      properties:
        playlist: {type: string}
        rank: {type: integer, minimum: 1, description: Equal ratings share one. A player without a result has none.}
        name: {type: string}
        rating: {type: number}
        deviation: {type: number}
        wins: {type: integer}
        losses: {type: integer}
        draws: {type: integer}
        played_at: {type: string, format: date-time}
    Ratings:
      type: object
      required: [ratings]
      properties:
        ratings: {type: array, items: {$ref: "#/components/schemas/Standing"}}
    Leaderboard:
      type: object
      required: [items, page, more]
      properties:
        items: {type: array, maxItems: 25, items: {$ref: "#/components/schemas/Standing"}}
        page: {type: integer}
        more: {type: boolean}
    History:
      type: object
      required: [items, page, more]
      properties:
        items: {type: array, maxItems: 25, items: {$ref: "#/components/schemas/Match"}}
        page: {type: integer}
        more: {type: boolean}
    ClientMessage:
      type: object
      additionalProperties: false
      description: A hello comes first, and once. It and a resync are answered with the state, or with current if the client has its revision.
      required: [type]
      properties:
        type: {type: string, enum: [hello, resync]}
        session: {type: string, description: "The session's token, in a hello."}
        revision: {type: integer, format: int64, minimum: 0, description: "The one that the client has, if any."}
    ServerMessage:
      type: object
      required: [type]
      properties:
        type: {type: string, enum: [state, current, error]}
        state: {$ref: "#/components/schemas/State"}
        revision: {type: integer, format: int64, description: "With current, the one that the client should have."}
        error: {$ref: "#/components/schemas/Refusal"}
    Pulse:
      type: object
      required: [issuer, keys, time]
      properties:
        issuer: {type: string}
        keys: {type: object, additionalProperties: true, description: The site's signing keys as a JWK set.}
        time: {type: string, format: date-time}
        ejections:
          type: array
          description: The slots whose accounts are banned or deleted.
          items:
            type: object
            required: [slot, reason]
            properties:
              slot: {type: integer, minimum: 1}
              reason: {type: string}
    Briefing:
      allOf:
        - $ref: "#/components/schemas/Pulse"
        - type: object
          required: [manifest]
          properties:
            manifest: {type: string, description: "A JWT with the match and its roster, for this server alone."}
    MatchResult:
      type: object
      additionalProperties: false
      required: [winner]
      properties:
        unsound: {type: string, description: Why the match must not count.}
        winner: {type: integer, minimum: 0, maximum: 2, description: "A team, or 0 for a draw."}
        slots:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [slot, score]
            properties:
              slot: {type: integer, minimum: 1}
              score: {type: integer}
              abandoned: {type: boolean}
