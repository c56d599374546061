// What hangs in the air: rain, and the halos of lamps. Both are made from the number of each vertex, with no buffers.

import { LAMPLIGHT } from "./light.js";

export const MOST_HALOS = 48;

export const HALO_VERTEX = /* glsl */ `
uniform mat4 projection;
uniform vec3 eye, screenRight, screenUp, haloPlaces[${MOST_HALOS}], haloColors[${MOST_HALOS}];
uniform float darkness, haze, rainfall, visibility;
out vec2 corner;
flat out vec3 glare;

void main() {
  int lamp = gl_VertexID / 6;
  int vertex = gl_VertexID % 6;
  corner = vec2((0x16 >> vertex) & 1, (0x34 >> vertex) & 1) * 2.0 - 1.0;
  vec3 toEye = eye - haloPlaces[lamp];
  float away = length(toEye);
  float radius = 1.3 + 1.4 * haze + 0.5 * rainfall;
  // It stands in front of its lamp, which would otherwise cut through it.
  vec3 centre = haloPlaces[lamp] + toEye / away * 0.7;
  glare = sqrt(haloColors[lamp]) * darkness * smoothstep(1.0, 4.0, away) * (1.0 - smoothstep(0.4, 1.0, away / visibility));
  gl_Position = projection * vec4(centre + radius * (screenRight * corner.x + screenUp * corner.y), 1.0);
}
`;

export const HALO_FRAGMENT = /* glsl */ `
in vec2 corner;
flat in vec3 glare;
out vec4 pixel;

void main() {
  float square = dot(corner, corner);
  float inside = max(1.0 - square, 0.0);
  vec3 light = glare * 0.75 * inside * inside / (1.0 + 14.0 * square);
  pixel = vec4(light, light.g);
}
`;

export const RAIN_VERTEX = /* glsl */ `uniform float darkness;${LAMPLIGHT}
precision highp sampler2DShadow;
uniform sampler2DShadow shelter;
uniform mat4 projection, toShelter;
uniform vec3 eye, viewForward, skyLight;
uniform float time, rainfall, pixelAngle;
out vec4 streak;

// Three numbers from 0 to 1.
vec3 scatter(uint seed) {
  uvec3 v = (seed + 1u) * uvec3(0x9e3779b1u, 0x85ebca6bu, 0xc2b2ae35u);
  v = (v ^ (v >> 15)) * 0x2c1b3c6du;
  v = (v ^ (v >> 13)) * 0x297a2d39u;
  return vec3(v >> 8) / 16777216.0;
}

void main() {
  int drop = gl_VertexID / 3;
  int vertex = gl_VertexID % 3;
  // Drops fall through the world, in a box before the eye that repeats. Every other has a small one, so that rain is thick nearby.
  float box = drop % 2 == 0 ? 16.0 : 32.0;
  vec3 chance = scatter(uint(drop));
  vec3 fall = vec3(0.16, 0.07, -1.0) * (11.0 + 4.0 * fract(chance.x * 61.0));
  vec3 centre = eye + viewForward * 0.35 * box;
  vec3 inBox = fract(chance + (fall * mod(time, 600.0) - centre) / box) - 0.5;
  vec3 position = centre + inBox * box;
  vec3 offset = position - eye;
  float away = length(offset);

  float width = 0.004 + 0.002 * rainfall;
  float drawn = max(width, 0.7 * away * pixelAngle);
  float open = textureLod(shelter, (toShelter * vec4(position, 1.0)).xyz * 0.5 + 0.5, 0.0);
  float opacity = 0.6 * sqrt(width / drawn) * open * smoothstep(0.7, 2.0, away) * (1.0 - smoothstep(0.4, 0.55, length(inBox)));
  vec3 light = 0.06 + 1.3 * skyLight + 0.7 * lamplight(position, vec3(0.0));
  streak = vec4(sqrt(min(light, 1.0)), 1.0) * opacity * (vertex == 2 ? 0.2 : 1.0);

  vec3 aside = normalize(cross(fall, offset)) * drawn;
  position += vertex == 2 ? -fall * 0.055 : vertex == 0 ? -aside : aside;
  gl_Position = opacity > 0.01 ? projection * vec4(position, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);
}
`;

export const RAIN_FRAGMENT = /* glsl */ `
in vec4 streak;
out vec4 pixel;

void main() {
  pixel = streak;
}
`;
