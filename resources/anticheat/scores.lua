-- Scores that fade, by account, so that leaving and coming back clears nothing. This module does not use the SDK.

-- One stall of a connection can raise several kinds at once. Within this many seconds, only the heaviest counts.
local STALL_SECONDS = 0.9
local FORGOTTEN_BELOW = 0.5

---@class anticheat.Score
---@field value number
---@field at number
---@field stall_at number
---@field stall_weight number
---@field alerted_at number? when staff were last told

---@class anticheat.Scores
---@field half_life number
---@field accounts table<string, anticheat.Score>
local Scores = {}
Scores.__index = Scores

---@param half_life number
---@return anticheat.Scores
function Scores.new(half_life)
  return setmetatable({ half_life = half_life, accounts = {} }, Scores)
end

---@param account string
---@param now number
---@return number
function Scores:of(account, now)
  local score = self.accounts[account]
  return score and score.value * 0.5 ^ ((now - score.at) / self.half_life) or 0
end

---@param account string
---@param now number
---@param weight number
---@param lag boolean? whether a bad connection could explain it
---@return anticheat.Score score
---@return number points what was added
function Scores:add(account, now, weight, lag)
  local score = self.accounts[account] or { value = 0, at = now, stall_at = now, stall_weight = 0 }
  local points = weight
  if lag then
    if now - score.stall_at > STALL_SECONDS then
      score.stall_at, score.stall_weight = now, 0
    end
    points = math.max(weight - score.stall_weight, 0)
    score.stall_weight = score.stall_weight + points
  end
  score.value, score.at = self:of(account, now) + points, now
  self.accounts[account] = score
  return score, points
end

---@param account string
function Scores:clear(account)
  self.accounts[account] = nil
end

---Forgets the scores that have faded away.
---@param now number
function Scores:sweep(now)
  for account in pairs(self.accounts) do
    if self:of(account, now) < FORGOTTEN_BELOW then
      self:clear(account)
    end
  end
end

return Scores
