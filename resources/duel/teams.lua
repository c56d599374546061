-- The two teams. A fighter is a slot of the roster, and outlasts its connections.
---@class duel.Fighter
---@field slot integer
---@field name string
---@field team duel.Team
---@field place integer in its team
---@field kills integer
---@field deaths integer
---@field patience number the seconds that it may still spend loading the map
---@field player dlmp.Player? nil while away
---@field entered boolean? this connection is in the arena
---@field abandoned boolean?
---@field conceded boolean?
---@field safe_until number?
---@field hit {at: number, by: duel.Fighter}? the last by an enemy, in this life
---@field left_as duel.Body? the life in which it went away

---@class duel.Team
---@field number integer
---@field id string
---@field name string
---@field color string
---@field score integer
---@field fighters duel.Fighter[]

local LOADING_SECONDS = 20

local teams = {
  ---@type duel.Team[]
  both = {
    { number = 1, id = "red", name = "Red", color = "#ff6b5e", score = 0, fighters = {} },
    { number = 2, id = "blue", name = "Blue", color = "#5aa9ff", score = 0, fighters = {} },
  },
  ---By slot.
  ---@type duel.Fighter[]
  fighters = {},
}

for i, slot in ipairs(assert(dlmp.match.info()).slots) do
  local team = teams.both[slot.team]
  teams.fighters[i] = {
    slot = i, name = slot.name, team = team, place = #team.fighters + 1, kills = 0, deaths = 0,
    patience = LOADING_SECONDS,
  }
  table.insert(team.fighters, teams.fighters[i])
end

---@param player dlmp.Player
---@return duel.Fighter
function teams.fighter(player)
  return teams.fighters[assert(dlmp.match.slot(player)).slot]
end

---@param team duel.Team
---@return duel.Team
function teams.other(team)
  return teams.both[3 - team.number]
end

---A team of one goes by its player's name.
---@param team duel.Team
---@return string
function teams.title(team)
  return #team.fighters == 1 and team.fighters[1].name or team.name
end

---@param fighters duel.Fighter[]
---@param holds fun(fighter: duel.Fighter): any
---@return boolean
function teams.all(fighters, holds)
  for _, fighter in ipairs(fighters) do
    if not holds(fighter) then
      return false
    end
  end
  return true
end

return teams
