local kinds = require("kinds")
local Scores = require("scores")

local test = dlmp.test

local HALF_LIFE, KICK_SCORE = 30, 100

test.case("a stall every five seconds for an hour never reaches a kick, whatever lag can explain in it", function()
  local scores, highest = Scores.new(HALF_LIFE), 0
  for now = 0, 3600, 5 do
    for i, kind in ipairs(kinds.all) do
      if kind.lag then
        highest = math.max(highest, scores:add("a", now + i * 0.05, kind.weight, true).value)
      end
    end
  end
  assert(highest > 70 and highest < KICK_SCORE * 0.75, highest)
  test.equal(scores:of("a", 3600 + HALF_LIFE) / scores:of("a", 3600 + 2 * HALF_LIFE), 2)
  scores:sweep(3700)
  assert(scores.accounts.a)
  scores:sweep(3900)
  test.equal(scores.accounts, {})
end)

test.case("denied hits count for little unless several shooters or the map's solids bear them out", function()
  local function weight(shooters, geometry)
    return kinds.weigh("denied_hits", { shooters = shooters, geometry = geometry }, {})
  end
  test.equal({ weight(1, 0), weight(2, 0), weight(1, 1) }, { 1, 25, 25 })
  test.equal(kinds.weigh("not_yet_invented", {}, {}), 4)
end)
