// The fragment shaders of the lowest levels of quality. A software renderer runs every branch for every pixel,
// so these are short and straight: hardly any patterns, no clouds and no tone mapping.

import { AIR } from "./light.js";
import { MATERIALS } from "./materials.js";

const SKETCH = /* glsl */ `${AIR}
uniform float visibility;

vec4 lit(vec3 color, vec3 normal, float sun) {
  vec3 ambient = mix(groundLight, skyLight, normal.z * 0.5 + 0.5);
  vec3 light = color * (ambient + 0.85 * sunLight * max(dot(normal, toSun), 0.0) * sun);
  return vec4(sqrt(mix(light, horizon, min(1.0 / (gl_FragCoord.w * visibility), 1.0))), 1.0);
}
`;

/** @type {(name: string) => string} */
const is = (name) => `float(paint.a == ${MATERIALS.indexOf(name)}.0)`;

export const SKETCH_SCENERY = /* glsl */ `${SKETCH}
precision highp sampler2DShadow;
uniform sampler2DShadow sceneryShadows, figureShadows;
uniform mat4 toSceneryShadows, toFigureShadows;
uniform float sceneryTexel;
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

#if SHADOW_SIZE > 0
  vec3 from = position + faceNormal * sceneryTexel;
  float sun = unshadowed(sceneryShadows, toSceneryShadows, from) * unshadowed(figureShadows, toFigureShadows, from);
#else
  float sun = 1.0;
#endif
  pixel = lit(color, faceNormal, sun);
}
`;

export const SKETCH_FIGURE = /* glsl */ `${SKETCH}
in vec3 normal, color;

void main() {
  pixel = lit(color * 1.15, normal, 1.0);
}
`;

export const SKETCH_SKY = /* glsl */ `${AIR}
in vec3 sight;

void main() {
  float low = 1.0 - max(normalize(sight).z, 0.0);
  low *= low;
  pixel = vec4(sqrt(mix(zenith, horizon, low * low)), 1.0);
}
`;
