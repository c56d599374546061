// The sky, as one triangle behind everything.

import { AIR } from "./light.js";

export const SKY_VERTEX = /* glsl */ `
uniform vec3 viewForward, viewRight, viewUp;
out vec3 sight;

void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
  sight = viewForward + viewRight * corner.x + viewUp * corner.y;
  gl_Position = vec4(corner, 1.0, 1.0);
}
`;

export const NIGHT_SKY = /* glsl */ `
uniform float starlight, haze, pixelAngle;

// Each cell of a grid round the eye may hold a star, which is never drawn much smaller than a pixel.
float stars(vec3 ray) {
  vec2 place = ray.xy / (1.0 + abs(ray.z)) * 56.0;
  vec2 cell = floor(place);
  float rank = random(cell);
  vec2 aside = place - cell - 0.25 - 0.5 * fract(rank * vec2(37.0, 91.0) + cell.yx * 0.37);
  float size = clamp(pixelAngle * 42.0, 0.05, 0.25);
  float bright = max(rank - 0.75, 0.0) / 0.25;
  return max(1.0 - length(aside) / size, 0.0) * min(0.11 / size, 1.0) * bright * bright * bright * smoothstep(0.02, 0.3, ray.z) * starlight;
}

// The full moon, opposite the sun.
vec3 moon(vec3 ray) {
  vec3 aside = (ray + sunAt) / 0.04;
  float away = length(aside);
  float seas = 1.0 - 0.4 * smoothstep(0.4, 0.7, noise(aside.xz * 2.2 + aside.y + 9.0));
  float shine = 0.9 * seas * (1.0 - smoothstep(0.93, 1.0, away)) + 0.1 / (1.0 + away * away * 0.6);
  return vec3(0.85, 0.9, 1.0) * shine * smoothstep(0.0, 0.06, ray.z) * smoothstep(-0.05, 0.1, -sunAt.z) * (1.0 - 0.95 * haze);
}
`;

export const SKY_FRAGMENT = /* glsl */ `${AIR}${NIGHT_SKY}
uniform float cloudCover;
in vec3 sight;

float billows(vec2 p) {
  const mat2 finer = mat2(1.7, 1.2, -1.2, 1.7);
  vec2 q = finer * p;
  float sum = 0.54 * noise(p) + 0.27 * noise(q);
  q = finer * q;
#ifdef FINE
  return sum + 0.11 * noise(q) + 0.055 * noise(finer * q) + 0.025 * noise(finer * finer * q);
#else
  return sum + 0.03 + 0.13 * noise(q);
#endif
}

void main() {
  vec3 ray = normalize(sight);
  float sunward = max(dot(ray, sunAt), 0.0);
  float sun = 0.5 * pow(sunward, 180.0) + 8.0 * smoothstep(0.9992, 0.9996, sunward) * smoothstep(0.0, 0.01, ray.z);
  vec3 light = skyColor(ray) + sunLight * sun * step(-0.05, sunAt.z);
  if (sunAt.z < 0.05) light += moon(ray) + stars(ray) * smoothstep(0.04, 0.1, length(ray + sunAt));

  vec2 place = 2.3 * ray.xy / (max(ray.z, 0.0) + 0.22) + time * vec2(0.014, 0.005);
  float density = billows(place);
  float overcast = smoothstep(0.6, 1.0, cloudCover);
  float edge = 0.8 - 0.52 * cloudCover - 0.25 * overcast;
  float cloud = smoothstep(edge, edge + 0.09, density) * smoothstep(0.0, 0.14, ray.z);
  float shade = smoothstep(edge, edge + 0.3 + 0.5 * overcast, billows(place * 1.025 + 0.1 * sunAt.xy));
  vec3 cloudLight = skyLight * 1.35 + sunLight * mix(0.8, 0.13, shade);
  cloudLight *= 1.0 - 0.72 * (1.0 - smoothstep(-0.2, 0.1, sunAt.z));
  cloudLight = mix(cloudLight, horizon * mix(1.35, 0.5, shade), overcast);
  cloudLight += afterglow * mix(0.5, 0.1, shade) * (0.25 + sunward * sunward);
  pixel = develop(mix(light, cloudLight, cloud * (0.95 + 0.05 * overcast) * (1.0 - haze)));
}
`;
