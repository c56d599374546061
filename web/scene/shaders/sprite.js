// Sprites: smoke, flames, sparks, tracers and marks on the ground. Their shapes are worked out for each pixel.

/** A glow adds its light to what is behind it. The others cover it. */
export const SHAPE = { puff: 0, glow: 1, streak: 2, star: 3, ring: 4, patch: 5, flame: 6 };

export const SPRITE_VERTEX = /* glsl */ `
layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 centre; // and the shape
layout(location = 2) in vec4 across; // and a number that differs between sprites
layout(location = 3) in vec4 along;  // and how far its depth is brought towards the eye
layout(location = 4) in vec4 finish; // colour, opacity
layout(location = 5) in float glow;
uniform mat4 projection;
uniform vec3 eye, skyLight, sunLight;
uniform float visibility, pixelAngle, darkness;
out vec2 spot;
out vec4 paint;
flat out vec3 kind; // shape, seed, glow

void main() {
  vec3 position = centre.xyz + along.xyz * corner.y;
  float away = distance(position, eye);
  // Nothing is thinner than a pixel or so, or a tracer would break into dots.
  position += across.xyz * corner.x * max(1.0, away * pixelAngle / length(across.xyz));
  // Sliding along the line of sight moves nothing on the screen, and keeps the ground from slicing a puff.
  position = mix(position, eye, min(along.w / away, 0.6));

  vec3 light = finish.rgb * mix(skyLight + 0.5 * sunLight, vec3(1.0), glow);
  paint = vec4(sqrt(min(light, 1.0)), finish.a * (1.0 - smoothstep(0.1, 1.0, away / visibility)));
  // By day a glow at full strength would bleach all that is round it.
  if (centre.w == ${SHAPE.glow}.0) paint.a *= 0.4 + 0.6 * darkness;
  spot = corner;
  kind = vec3(centre.w, across.w, glow);
  gl_Position = projection * vec4(position, 1.0);
}
`;

export const SPRITE_FRAGMENT = /* glsl */ `
in vec2 spot;
in vec4 paint;
flat in vec3 kind;
out vec4 pixel;

void main() {
  int shape = int(kind.x);
  float radius = length(spot);
  vec3 color = paint.rgb;
  float cover;
  float core = 0.0; // white heat
  if (shape == ${SHAPE.puff}) {
    // Three lobes, each lit from above.
    vec2 a = 0.3 * vec2(cos(kind.y), sin(kind.y));
    vec2 b = mat2(-0.6, 0.95, -0.95, -0.6) * a;
    vec3 lobes = vec3(distance(spot, a) / 0.68, distance(spot, b) / 0.6, distance(spot, -a - b) / 0.56);
    float rim = min(lobes.x, min(lobes.y, lobes.z));
    cover = 1.0 - smoothstep(0.5 + 0.35 * paint.a, 1.0, rim);
    color *= mix(0.95 + 0.14 * spot.y - 0.1 * rim * rim, 1.0, kind.z);
    color.g *= 1.0 + kind.z * (0.3 - 0.5 * radius);
  } else if (shape == ${SHAPE.glow}) {
    cover = max(1.0 - radius, 0.0);
    cover *= cover;
  } else if (shape == ${SHAPE.streak}) {
    cover = min(2.0 - 2.0 * abs(spot.x), 1.0) * min(0.7 + 0.7 * spot.y, 1.0) * min(30.0 - 30.0 * spot.y, 1.0);
    core = 0.8 * max(1.0 - 2.0 * abs(spot.x), 0.0) * max(spot.y, 0.0);
  } else if (shape == ${SHAPE.star}) {
    vec2 root = sqrt(abs(spot));
    cover = 1.0 - smoothstep(0.85, 1.05, root.x + root.y);
    core = 1.0 - smoothstep(0.05, 0.35, radius);
  } else if (shape == ${SHAPE.ring}) {
    cover = smoothstep(0.6, 0.94, radius) * (1.0 - smoothstep(0.94, 1.0, radius));
  } else if (shape == ${SHAPE.patch}) {
    // The seed is how much of its length fades out at the ends.
    vec2 inside = smoothstep(vec2(0.0), vec2(0.45, kind.y), 1.0 - abs(spot));
    cover = inside.x * inside.y;
  } else {
    float up = 0.5 + 0.5 * spot.y;
    float edge = abs(spot.x - 0.22 * up * sin(kind.y + 5.0 * up)) / (2.3 * sqrt(up) * (1.0 - up) + 0.001);
    cover = 1.0 - smoothstep(0.8, 1.0, edge);
    color.g += 0.32 * (1.0 - smoothstep(0.55, 0.8, edge + 0.6 * up));
  }
  cover *= paint.a;
  pixel = vec4(mix(color, vec3(1.0, 1.0, 0.92), core * kind.z) * cover, shape == ${SHAPE.glow} ? 0.0 : cover);
}
`;
