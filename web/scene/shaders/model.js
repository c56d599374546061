// Rigid models: vehicles, weapons, pickups and markers. Colours leave multiplied by their opacity.

import { LAMP } from "../sculpture.js";
import { LIGHT } from "./light.js";
import { SKETCH } from "./sketch.js";

export const MODEL_VERTEX = /* glsl */ `
layout(location = 0) in vec3 vertex;
layout(location = 1) in vec3 vertexNormal;
layout(location = 2) in vec4 paint;  // colour, opacity
layout(location = 3) in vec4 finish; // tint, gloss, glow, lamp
layout(location = 4) in vec4 axisX;  // each axis carries one coordinate of the position
layout(location = 5) in vec4 axisY;
layout(location = 6) in vec4 axisZ;
layout(location = 7) in vec4 tint;   // colour, opacity
layout(location = 8) in vec4 state;  // headlights, brake lights, char, glow
uniform mat4 projection;
out vec3 position, normal, glow;
out vec4 color;
out float gloss;

void main() {
  mat3 axes = mat3(axisX.xyz, axisY.xyz, axisZ.xyz);
  position = axes * vertex + vec3(axisX.w, axisY.w, axisZ.w);
  normal = normalize(axes * vertexNormal);

  // Soot gathers in patches before it covers everything, and leaves some rust showing.
  float mottle = sin(3.1 * vertex.x + 2.0 * sin(2.3 * vertex.y)) * sin(3.7 * vertex.y + 5.0 * vertex.z);
  float soot = clamp(state.z * (1.4 + mottle * (1.4 - state.z)), 0.0, 1.0);
  vec3 clean = paint.rgb * mix(vec3(1.0), tint.rgb, finish.x);
  vec3 burnt = vec3(0.018) + vec3(0.1, 0.035, 0.012) * max(mottle, 0.0) * finish.x + 0.02 * clean;
  float lamp = finish.w == ${LAMP.head}.0 ? state.x : finish.w == ${LAMP.brake}.0 ? state.y : 0.0;
  glow = clean * ((finish.z + state.w) * (1.0 - soot) + lamp);
  // What glows fully takes no light, so that a marker has one colour by day and by night.
  color = vec4(mix(clean, burnt, soot) * max(1.0 - finish.z, 0.0), paint.a * (paint.a < 1.0 ? tint.a : 1.0));
  gloss = finish.y * (1.0 - soot);
  gl_Position = projection * vec4(position, 1.0);
}
`;

export const MODEL_FRAGMENT = /* glsl */ `${LIGHT}
in vec3 position, normal, glow;
in vec4 color;
in float gloss;

void main() {
  vec3 n = normalize(normal);
  vec3 ray = normalize(position - eye);
  vec3 mirrored = reflect(ray, n);
  float sun = dot(n, toSun) > 0.0 ? sunShare(position, n) : 0.0;
  vec3 light = color.rgb * (daylight(n, sun, 1.1) + lamplight(position, n));

  float grazing = 1.0 - abs(dot(ray, n));
  float mirror = gloss * (0.04 + 0.4 * grazing * grazing * grazing * grazing);
  light = mix(light, mix(0.6 * groundLight, skyColor(mirrored), smoothstep(-0.1, 0.1, mirrored.z)), mirror);
  light += sunLight * sun * gloss * 0.5 * pow(max(dot(mirrored, toSun), 0.0), 60.0);
  pixel = develop(throughFog(light + glow, position)) * min(color.a + mirror, 1.0);
}
`;

export const SKETCH_MODEL = /* glsl */ `${SKETCH}
in vec3 position, normal, glow;
in vec4 color;

void main() {
  vec3 shaded = lit(color.rgb * 1.1, normal, 1.0, position, color.rgb * 0.04).rgb;
  vec3 own = glow * max(1.0 - 1.0 / (gl_FragCoord.w * visibility), 0.0);
  pixel = vec4(sqrt(min(shaded * shaded + own, 1.0)), 1.0) * color.a;
}
`;
