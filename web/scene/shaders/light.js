// GLSL that fragment shaders share: noise, sky, shadows, lamps, fog and tone mapping.
// Positions are metres from the frame's origin. FINE is defined at the higher levels of quality.

import { LAMP_MAP_SIZE } from "../lamps.js";
import { MOST_LIGHTS } from "../lights.js";

export const NOISE_SIZE = 128;

/** Follows a declaration of `darkness`. */
export const LAMPLIGHT = /* glsl */ `
uniform sampler2D lampMap;
uniform int lightCount;
uniform vec3 lightPlaces[${MOST_LIGHTS}], lightColors[${MOST_LIGHTS}], lightBeams[${MOST_LIGHTS}];
uniform vec3 lightShapes[${MOST_LIGHTS}]; // 1 over the square of the radius, and 1 if it shines all round

// What the map's lamps and the moving lights throw on a surface. Nothing casts a shadow in it.
vec3 lamplight(vec3 position, vec3 normal) {
  vec3 light = vec3(0.0);
  if (darkness > 0.0) {
    // Looking a step out from a wall makes the side that faces a lamp the brighter.
    vec4 pool = textureLod(lampMap, (position.xy + 1.5 * normal.xy) / ${LAMP_MAP_SIZE}.0 + 0.5, 0.0);
    float below = pool.a / max(pool.r + pool.g + pool.b, 0.0001) - position.z;
    float near = max(1.0 - below * below / (below > 0.0 ? 196.0 : 36.0), 0.0);
    float facing = 0.7 + 0.3 * normal.z * clamp(below, -2.0, 1.0);
    light = pool.rgb / (1.0 + 0.5 * pool.g) * (near * near * facing * darkness * 1.25);
  }
  for (int i = 0; i < lightCount; i++) {
    vec3 ray = lightPlaces[i] - position;
    float square = dot(ray, ray) + 0.01;
    ray *= inversesqrt(square);
    float far = min(square * lightShapes[i].x, 1.0);
    float beam = max(smoothstep(0.78, 0.97, -dot(ray, lightBeams[i])), lightShapes[i].y);
    float facing = clamp(0.3 + 0.7 * dot(normal, ray), 0.0, 1.0);
    vec3 thrown = lightColors[i] * (beam * facing * (1.0 - far) * (1.0 - far) / (1.0 + 9.0 * far));
    // Held back where it is strongest, so that a wall in a headlight keeps its colour.
    light += thrown / (1.0 + 0.55 * thrown.g);
  }
  return light;
}
`;

export const AIR = /* glsl */ `
uniform sampler2D noiseMap;
uniform vec3 toSun, sunLight, skyLight, groundLight, zenith, horizon, afterglow, sunAt;
uniform float time, darkness;
out vec4 pixel;

const float NOISE_SIZE = ${NOISE_SIZE}.0;

// Smooth noise from 0 to 1, with bumps one unit apart.
float noise(vec2 p) {
  vec2 f = fract(p);
  return textureLod(noiseMap, (floor(p) + f * f * (3.0 - 2.0 * f) + 0.5) / NOISE_SIZE, 0.0).r;
}

// A number from 0 to 1 for each square of a grid.
float random(vec2 cell) {
  return texelFetch(noiseMap, ivec2(floor(cell)) & ${NOISE_SIZE - 1}, 0).r;
}

// The colour of dawn and dusk, which lies along the horizon on the sun's side.
vec3 twilight(vec3 ray) {
  float low = 1.0 - clamp(ray.z, 0.0, 1.0);
  float sunward = 0.5 + 0.5 * dot(ray, sunAt);
  low *= low * sunward;
  return afterglow * low * low * low;
}

vec3 skyColor(vec3 ray) {
  float low = 1.0 - clamp(ray.z, 0.0, 1.0);
  float sunward = max(dot(ray, toSun), 0.0);
  low *= low;
  sunward *= sunward;
  return mix(zenith, horizon, low * low) + sunLight * sunward * sunward * 0.16 + twilight(ray);
}

// Leaves the middle tones alone, and rolls bright ones off towards white.
vec4 develop(vec3 light) {
  vec3 over = max(light - 0.6, 0.0);
  vec3 mapped = min(light, 0.6) + 0.4 * over / (over + 0.4);
  return vec4(pow(max(mapped, 0.0), vec3(1.0 / 2.2)), 1.0);
}
`;

export const LIGHT = /* glsl */ `${AIR}${LAMPLIGHT}
precision highp sampler2DShadow;
uniform sampler2DShadow sceneryShadows, nextShadows, figureShadows, overhead, shelter;
uniform mat4 toSceneryShadows, toNextShadowMap, toFigureShadows, toOverhead, toShelter;
uniform float sceneryTexel, figureTexel, shadowTurn, visibility;
uniform vec3 eye;

// 1 in the middle of a depth map, falling to 0 at its rim.
float coverage(vec3 clip) {
  vec3 away = abs(clip);
  return clamp((1.0 - max(away.x, max(away.y, away.z))) * 8.0, 0.0, 1.0);
}

float unshadowed(sampler2DShadow map, mat4 toMap, vec3 position) {
  vec3 clip = (toMap * vec4(position, 1.0)).xyz;
  vec3 at = clip * 0.5 + 0.5;
#ifdef FINE
  vec2 texel = 1.0 / vec2(textureSize(map, 0));
  float lit = 0.0;
  for (int x = -1; x <= 1; x++) {
    for (int y = -1; y <= 1; y++) lit += textureLod(map, at + vec3(vec2(x, y) * texel, 0.0), 0.0) / 9.0;
  }
#else
  float lit = textureLod(map, at, 0.0);
#endif
  return mix(1.0, lit, coverage(clip));
}

// How much of the sun reaches a surface. Looking from a little off the surface keeps it from shading itself.
float sunShare(vec3 position, vec3 normal) {
#ifdef FINE
  normal *= 1.8;
#endif
  vec3 from = position + normal * sceneryTexel;
  float lit = unshadowed(sceneryShadows, toSceneryShadows, from);
  // Under a moving sun, shadows fade from one kept map to the next.
  if (shadowTurn > 0.0) lit = mix(lit, unshadowed(nextShadows, toNextShadowMap, from), shadowTurn);
  return lit * unshadowed(figureShadows, toFigureShadows, position + normal * figureTexel);
}

// 1 where rain reaches a surface, and 0 under a roof.
float rainShare(vec3 position, vec3 normal) {
  vec3 clip = (toShelter * vec4(position + 0.4 * normal, 1.0)).xyz;
  return mix(1.0, textureLod(shelter, clip * 0.5 + 0.5, 0.0), coverage(clip));
}

// How much of the sky a floor sees, judged from the height of what stands round it.
float skyShare(vec3 position, vec3 normal) {
#ifdef FINE
  if (normal.z < 0.6) return 1.0;
  float clear = 0.0;
  for (int i = 0; i < 12; i++) {
    float reach = 0.2 + 0.12 * float(i);
    vec2 aside = reach * vec2(cos(2.4 * float(i)), sin(2.4 * float(i)));
    vec3 tap = position + vec3(aside, 0.2 + 0.45 * reach - dot(aside, normal.xy) / normal.z);
    clear += textureLod(overhead, (toOverhead * vec4(tap, 1.0)).xyz * 0.5 + 0.5, 0.0) / 12.0;
  }
  return 1.0 - 0.5 * min(1.5 * (1.0 - clear), 1.0) * coverage((toOverhead * vec4(position, 1.0)).xyz);
#else
  return 1.0;
#endif
}

vec3 daylight(vec3 normal, float sun, float sky) {
  vec3 ambient = mix(groundLight, skyLight, normal.z * 0.5 + 0.5);
  // Walls that face away from the sun catch what it throws back off the others.
  ambient += sunLight * 0.07 * max(-dot(normal.xy, toSun.xy) + 0.5 * normal.x, 0.0);
  return ambient * sky + sunLight * max(dot(normal, toSun), 0.0) * sun * (0.6 + 0.4 * sky);
}

vec3 throughFog(vec3 light, vec3 position) {
  vec3 ray = position - eye;
  float away = length(ray);
  float far = min(away / visibility, 1.0);
  return mix(light, skyColor(ray / away), 0.2 * far + 0.8 * smoothstep(0.0, 1.0, far));
}
`;
