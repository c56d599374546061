// The fragment shaders of the lowest levels of quality. A software renderer runs every branch for every pixel,
// so these are short and straight: hardly any patterns, no clouds and no tone mapping.
// What only the night, wet ground or a moving sun needs is compiled in while DARK, WET or TURNING is defined.

import { AIR, LAMPLIGHT } from "./light.js";
import { MATERIALS } from "./materials.js";
import { NIGHT_SKY } from "./sky.js";

export const SKETCH = /* glsl */ `${AIR}${LAMPLIGHT}
uniform float visibility;

vec3 sketchLight(vec3 normal, float sun) {
  return mix(groundLight, skyLight, normal.z * 0.5 + 0.5) + 0.85 * sunLight * max(dot(normal, toSun), 0.0) * sun;
}

vec4 fogged(vec3 light) {
  return vec4(sqrt(mix(light, horizon, min(1.0 / (gl_FragCoord.w * visibility), 1.0))), 1.0);
}

vec4 lit(vec3 color, vec3 normal, float sun) {
  return fogged(color * sketchLight(normal, sun));
}

// The same with lamps, and with a glow of the surface's own, both of which show only in the dark.
vec4 lit(vec3 color, vec3 normal, float sun, vec3 position, vec3 glow) {
#ifdef DARK
  return fogged(color * ((1.0 + 0.25 * darkness) * sketchLight(normal, sun) + lamplight(position, normal)) + glow * darkness);
#else
  return lit(color, normal, sun);
#endif
}
`;

/** @type {(name: string) => string} */
const is = (name) => `float(paint.a == ${MATERIALS.indexOf(name)}.0)`;

export const SKETCH_SCENERY = /* glsl */ `${SKETCH}
precision highp sampler2DShadow;
uniform sampler2DShadow sceneryShadows, nextShadows, figureShadows;
uniform mat4 toSceneryShadows, toNextShadowMap, toFigureShadows;
uniform float sceneryTexel, shadowTurn, wetness;
in vec3 position;
in vec3 onFace;
flat in vec3 faceNormal;
flat in vec3 face;
flat in vec4 paint;

float unshadowed(sampler2DShadow map, mat4 toMap, vec3 from) {
  vec3 clip = (toMap * vec4(from, 1.0)).xyz;
  return max(textureLod(map, clip * 0.5 + 0.5, 0.0), step(1.0, dot(clip, clip)));
}

void main() {
  vec2 bay = face.xy / max(floor(face.xy / vec2(2.6, 2.9)), 1.0);
  vec2 outside = abs(fract(onFace.xy / bay) - 0.5) * bay - vec2(0.45, 0.65);
  float edge = max(outside.x, outside.y);
  float window = ${is("windows")} * step(abs(faceNormal.z), 0.3) * step(2.2, min(face.x, face.y)) * step(edge, 0.12);
  vec3 color = mix(paint.rgb, edge > 0.0 ? vec3(0.85) : vec3(0.08, 0.15, 0.26), window);

  // Faint squares on nearby surfaces show that the player is moving.
  vec2 square = step(0.5, fract(onFace.xy * 0.5)) - 0.5;
  color *= 1.0 + ${is("glow")} + square.x * square.y * min(gl_FragCoord.w, 0.16) * step(0.9, faceNormal.z);
#ifdef WET
  color *= 1.0 - 0.4 * wetness * step(0.9, faceNormal.z);
#endif

#ifdef DARK
  float room = step(0.52, random(onFace.xy / bay + face.z));
  vec3 glow = paint.rgb * 1.3 * ${is("glow")} + vec3(0.85, 0.5, 0.16) * window * step(edge, 0.0) * room;
#else
  vec3 glow = vec3(0.0);
#endif

#if SHADOW_SIZE > 0
  vec3 from = position + faceNormal * sceneryTexel;
  float sun = unshadowed(sceneryShadows, toSceneryShadows, from);
#ifdef TURNING
  sun = mix(sun, unshadowed(nextShadows, toNextShadowMap, from), shadowTurn);
#endif
  sun *= unshadowed(figureShadows, toFigureShadows, from);
#else
  float sun = 1.0;
#endif
  pixel = lit(color, faceNormal, sun, position, glow);
}
`;

export const SKETCH_FIGURE = /* glsl */ `${SKETCH}
in vec3 position, normal, color;

void main() {
  pixel = lit(color * 1.15, normal, 1.0, position, color * 0.06);
}
`;

export const SKETCH_SKY = /* glsl */ `${AIR}${NIGHT_SKY}
uniform float cloudCover;
in vec3 sight;

void main() {
  vec3 ray = normalize(sight);
  float low = 1.0 - max(ray.z, 0.0);
  low *= low;
  vec3 light = mix(zenith, horizon, low * low);
#ifdef DARK
  vec3 sunset = twilight(ray) * (1.0 - haze) + afterglow * 4.0 * step(0.9994, dot(ray, sunAt)) * step(0.0, ray.z) * (1.0 - smoothstep(0.6, 0.8, cloudCover));
  light += sunset * min(4.0 * darkness, 1.0) + moon(ray) * starlight + stars(ray);
#endif
  pixel = vec4(sqrt(light), 1.0);
}
`;
