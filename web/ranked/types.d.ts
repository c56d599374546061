// The schemas of the matchmaking API's OpenAPI file, as far as the queue reads them.

export interface Playlist {
  id: string;
  name: string;
  team_size: number;
  require_steam: boolean;
  max_latency_ms: number;
}

export interface Region {
  id: string;
  name: string;
  probe_url?: string;
  require_relay: boolean;
}

export interface Session {
  token: string;
  account: string;
  name: string;
  steam: boolean;
}

export interface State {
  revision: number;
  phase: "idle" | "queued" | "proposed" | "allocating" | "assigned" | "settling";
  time: string;
  ticket?: Ticket;
  match?: Match;
  penalty?: { offence: string; ends_at: string };
}

export interface Ticket {
  id: string;
  playlist: string;
  queued_at: string;
  ended?: string;
  avoids?: Avoidance[];
  excused?: boolean;
}

export interface Avoidance {
  region: string;
  fault: string;
  until: string;
}

export interface Match {
  id: string;
  playlist: string;
  region: string;
  status: string;
  size: number;
  accepted: number;
  slot: number;
  team: number;
  answer?: "accepted" | "declined";
  accept_by?: string;
  join_by?: string;
  outcome?: "win" | "loss" | "draw";
  players?: Player[];
}

export interface Player {
  slot: number;
  team: number;
  name: string;
  score?: number;
  abandoned?: boolean;
  rating_before?: number;
  rating_after?: number;
}

export interface Assignment {
  match: string;
  slot: number;
  generation: number;
  server_key: string;
  route: { websocket?: string; relay?: string; direct?: { udp: string; origin: string } };
  token: string;
}

export interface Standing {
  playlist: string;
  rank?: number;
  rating: number;
  wins: number;
  losses: number;
  draws: number;
}
