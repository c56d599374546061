// The look of each material, worked out from where a pixel lies on its face. There are no texture files.

/** The materials that are drawn. Each has a GLSL function of its name below. */
export const MATERIALS = [
  "plain",
  "windows",
  "brick",
  "paving",
  "tiles",
  "wood",
  "stripes",
  "grass",
  "leaves",
  "road",
  "glass",
  "water",
  "glow",
];

export const SURFACES = /* glsl */ `
uniform vec3 origin;

struct Surface {
  vec3 color, normal, glow;
  float gloss;
};

const vec3 WHITEWASH = vec3(0.86, 0.83, 0.76);

// Metres of the face that one pixel covers, across and up.
vec2 blur;

// Fades detail of a given size out before it is small enough to shimmer.
float resolved(float size) {
  return 1.0 - smoothstep(0.25 * size, size, max(blur.x, blur.y));
}

// How much of the pixel is inside a rectangle round the origin.
float rectangle(vec2 p, vec2 reach) {
  vec2 inside = clamp((min(p + blur / 2.0, reach) - max(p - blur / 2.0, -reach)) / blur, 0.0, 1.0);
  return inside.x * inside.y;
}

// Ground patterns follow the world, so that they run on across neighbouring objects.
vec2 onGround() {
  return abs(faceNormal.z) > 0.5 ? position.xy + origin.xy : onFace.xy;
}

float grain(vec2 p, float size) {
  return (noise(p / size) - 0.5) * resolved(size);
}

// Staggered blocks. Returns how much of the pixel is joint, and the block's own tone round 0.
vec2 courses(vec2 p, vec2 block, float joint) {
  vec2 cell = p / block;
  cell.x += 0.5 * floor(cell.y);
  float stone = rectangle((fract(cell) - 0.5) * block, (block - joint) / 2.0);
  float seen = resolved(min(block.x, block.y) * 0.7);
  return vec2(mix(joint / block.x + joint / block.y, 1.0 - stone, seen), (random(cell) - 0.5) * seen);
}

void plain(inout Surface s) {
  s.color *= 1.0 + 0.05 * grain(onFace.xy + face.z, 0.9);
}

// A pane that shows a little of the sky, and a slanting glint.
void pane(inout Surface s, vec3 tint, float share) {
  float glint = smoothstep(0.55, 0.7, noise(vec2((onFace.x + 0.6 * onFace.y) * 1.7, face.z)));
  s.color = mix(s.color, tint + 0.07 * glint, share);
  s.gloss = share;
}

void windows(inout Surface s) {
  plain(s);
  if (abs(faceNormal.z) > 0.3 || face.x < 2.2 || face.y < 2.2) return;
  vec2 bay = face.xy / max(floor(face.xy / vec2(2.6, 2.9)), 1.0);
  vec2 p = (fract(onFace.xy / bay) - vec2(0.5, 0.54)) * bay;
  float style = random(vec2(face.z, 3.0));
  float room = random(onFace.xy / bay + face.z);

  vec3 shutter = style < 0.25 ? vec3(0.06, 0.2, 0.14) : style < 0.5 ? vec3(0.07, 0.17, 0.33) : vec3(0.3, 0.09, 0.05);
  float slats = 1.0 - 0.3 * step(fract(p.y * 8.0), 0.3) * resolved(0.06);
  s.color = mix(s.color, shutter * slats, step(style, 0.75) * rectangle(p, vec2(0.9, 0.7)));
  s.color *= 1.0 - 0.35 * rectangle(p + vec2(0.0, 0.87), vec2(0.62, 0.06));
  s.color = mix(s.color, WHITEWASH, max(rectangle(p, vec2(0.55, 0.76)), rectangle(p + vec2(0.0, 0.78), vec2(0.66, 0.05))));

  float bars = max(rectangle(p, vec2(0.025, 1.0)), rectangle(p - vec2(0.0, 0.2), vec2(1.0, 0.025)));
  float opening = rectangle(p, vec2(0.46, 0.67)) * (1.0 - bars);
  float curtain = step(0.5, room) * smoothstep(0.0, 0.03, abs(p.x) + 0.16 * p.y - 0.29);
  pane(s, mix(vec3(0.025, 0.05, 0.085), vec3(0.4, 0.36, 0.3), curtain) * (1.0 - 0.6 * smoothstep(0.45, 0.6, p.y)), opening);
  // Rooms light up one by one as it gets dark.
  float warmth = fract(room * 37.0);
  vec3 lamp = mix(vec3(0.55, 0.33, 0.1), mix(vec3(0.95, 0.45, 0.11), vec3(0.85, 0.66, 0.36), warmth), darkness);
  s.glow = lamp * opening * step(0.88 - 0.36 * darkness, room) * (1.0 - 0.5 * curtain * darkness);
}

void brick(inout Surface s) {
  vec2 block = courses(onFace.xy, vec2(0.56, 0.25), 0.028);
  s.color = mix(s.color * (1.0 + 0.28 * block.y), s.color * 0.55 + 0.09, block.x);
  s.color *= 1.0 + 0.12 * grain(onFace.xy, 1.7);
}

void paving(inout Surface s) {
  vec2 p = onGround();
  vec2 block = courses(p, vec2(0.8, 0.5), 0.025);
  s.color *= (1.0 + block.y * vec3(0.2, 0.18, 0.13)) * (1.0 - 0.34 * block.x) * (1.0 + 0.13 * grain(p, 3.1));
}

void tiles(inout Surface s) {
  vec2 block = courses(onFace.xy, vec2(0.36, 0.42), 0.025);
  float overlap = (0.5 - fract(onFace.y / 0.42)) * resolved(0.25);
  if (abs(faceNormal.z) > 0.05) s.color *= (1.0 + 0.26 * block.y + 0.4 * overlap) * (1.0 - 0.35 * block.x);
  s.color *= 1.0 + 0.16 * grain(onFace.xy + face.z, 2.0);
}

void wood(inout Surface s) {
  vec2 block = courses(onFace.xy + vec2(face.z, 0.0), vec2(3.1, 0.24), 0.016);
  float fibre = (noise(onFace.xy * vec2(1.5, 26.0)) - 0.5) * resolved(0.05);
  s.color *= (1.0 + 0.3 * block.y + 0.2 * fibre) * (1.0 - 0.55 * block.x);
}

void stripes(inout Surface s) {
  float width = face.x / (2.0 * floor(face.x / 0.9) + 1.0);
  float across = (fract(onFace.x / width / 2.0 + 0.75) - 0.5) * 2.0 * width;
  float white = 1.0 - rectangle(vec2(across, 0.0), vec2(width / 2.0, 1000.0));
  s.color = mix(s.color, WHITEWASH, mix(0.5, white, resolved(2.0 * width)));
}

void grass(inout Surface s) {
  vec2 p = onGround();
  vec2 askew = mat2(0.8, 0.6, -0.6, 0.8) * p;
  float patches = grain(askew, 11.0) + 0.5 * grain(p, 2.3);
  s.color *= 1.0 + patches * vec3(0.5, 0.26, 0.1) + 0.14 * grain(askew, 0.3) + 0.2 * grain(p, 0.06);
}

void leaves(inout Surface s) {
  float clumps = smoothstep(-0.05, 0.05, grain(onFace.xy + face.z, 0.2)) - 0.5;
  s.color *= 1.0 + 0.12 * clumps * resolved(0.15) + vec3(0.3, 0.2, 0.0) * faceNormal.z;
  // Some of the sun shines through.
  s.glow = s.color * sunLight * 0.1;
}

void road(inout Surface s) {
  vec2 p = onGround();
  s.color *= 1.0 + 0.14 * grain(p, 4.0) + 0.2 * grain(p, 0.035);
}

void glass(inout Surface s) {
  vec2 bay = face.xy / max(floor(face.xy / vec2(1.1, 2.0)), 1.0);
  vec3 tint = s.color * 0.5;
  s.color = WHITEWASH;
  pane(s, tint, rectangle((fract(onFace.xy / bay) - 0.5) * bay, bay / 2.0 - 0.045));
  // Half of the shop fronts are lit at night.
  s.glow = vec3(0.42, 0.27, 0.11) * darkness * s.gloss * step(0.5, random(vec2(face.z, 7.0))) * step(abs(faceNormal.z), 0.3);
}

void water(inout Surface s) {
  float foam;
  if (faceNormal.z > 0.98) {
    vec2 p = onGround();
    vec2 ripple = vec2(grain(p + time * vec2(0.3, 0.2), 0.6), grain(mat2(0.8, 0.6, -0.6, 0.8) * p - time * 0.25, 0.45));
    s.normal = normalize(vec3(ripple * 0.3, 1.0));
    foam = 0.14 * (1.0 - smoothstep(0.0, 0.09, abs(ripple.x + ripple.y))) * resolved(0.25);
  } else {
    foam = 0.2 + 0.6 * smoothstep(0.4, 0.7, noise(vec2(onFace.x * 14.0, onFace.y * 1.6 + time * 5.0)));
  }
  s.color = mix(s.color, vec3(0.9), foam);
  s.glow = s.color * skyLight * 0.3;
  s.gloss = 0.9;
}

void glow(inout Surface s) {
  s.glow = s.color * 1.5;
  s.color *= 0.25;
}

// Rain darkens a surface and makes it shine. On level ground it gathers in puddles, where drops make rings.
void soak(inout Surface s, float wet, float rain, bool porous) {
  vec2 p = onGround();
  float level = step(0.98, faceNormal.z) * (porous ? 0.0 : 1.0);
  float puddle = level * smoothstep(0.0, 0.12, 0.7 * noise(p / 2.7) + 0.3 * noise(p / 0.8) - 1.0 + 0.45 * wet);
  s.color *= 1.0 - wet * (0.2 + 0.15 * max(faceNormal.z, 0.0)) - 0.15 * puddle;
  if (!porous) s.gloss = max(s.gloss, wet * max(faceNormal.z, 0.0) * 0.35 + 0.6 * puddle);

  vec2 cell = p / 0.45;
  float age = fract(time * 1.7 + 7.0 * random(cell));
  float falls = step(random(cell + 31.0 * floor(time * 1.7 + 7.0 * random(cell))), 0.6 * rain);
  vec2 aside = fract(cell) - 0.5 + 0.3 * (vec2(random(cell + 11.0), random(cell + 53.0)) - 0.5);
  float ring = (1.0 - smoothstep(0.0, 0.05, abs(length(aside) - 0.3 * age))) * (1.0 - age) * falls * level * resolved(0.07);
  s.color += ring * (0.1 + 0.2 * puddle);
  s.normal = normalize(s.normal + vec3(aside * ring, 0.0));
}

Surface surfaceOf(int material, vec3 color) {
  Surface s = Surface(color, faceNormal, vec3(0.0), 0.0);
  ${MATERIALS.map((name, i) => `if (material == ${i}) ${name}(s);`).join("\n  else ")}
  return s;
}
`;
