-- Who is in the match, and on which side. A team's number is also its damage group.
local roster = {}

roster.TEAMS = {
  { id = "red", name = "Red", color = "#f0503f" },
  { id = "blue", name = "Blue", color = "#3f8cf5" },
}

---@class deathmatch.Member
---@field player dlmp.Player
---@field account string
---@field name string
---@field bot boolean
---@field team integer
---@field kills integer in this round
---@field deaths integer in this round
---@field protected_until number?
---@field hurt {by: dlmp.Player, at: number}? the last damage of this life from an enemy

---In the order of joining.
---@type deathmatch.Member[]
roster.members = {}

---@type table<dlmp.Player, deathmatch.Member>
local by_player = {}

---@param player dlmp.Player?
---@return deathmatch.Member?
function roster.find(player)
  return player and by_player[player]
end

---@param team integer
---@return integer
function roster.other(team)
  return 3 - team
end

---@param team integer
---@return deathmatch.Member[]
function roster.of(team)
  local members = {}
  for _, member in ipairs(roster.members) do
    members[#members + 1] = member.team == team and member or nil
  end
  return members
end

---Returns how many more players a team has than the other.
---@param team integer
---@return integer
function roster.surplus(team)
  return 2 * #roster.of(team) - #roster.members
end

---@param member deathmatch.Member
---@param team integer
function roster.assign(member, team)
  member.team = team
  dlmp.players.set_group(member.player, team)
  dlmp.players.set_color(member.player, roster.TEAMS[team].color)
end

---@param player dlmp.Player
---@param team integer
---@return deathmatch.Member
function roster.add(player, team)
  local member = {
    player = player, team = team, kills = 0, deaths = 0,
    account = dlmp.players.account(player), name = dlmp.players.name(player), bot = dlmp.players.is_bot(player),
  }
  by_player[player] = member
  table.insert(roster.members, member)
  roster.assign(member, team)
  return member
end

---@param member deathmatch.Member
function roster.remove(member)
  by_player[member.player] = nil
  for i, each in ipairs(roster.members) do
    if each == member then
      table.remove(roster.members, i)
      return
    end
  end
end

---Returns the members who are online. One who has quit stays on the roster until that event is handled.
---@return deathmatch.Member[]
function roster.present()
  local members = {}
  for _, member in ipairs(roster.members) do
    members[#members + 1] = dlmp.players.is_online(member.player) and member or nil
  end
  return members
end

---@param text string
---@param tone "announcement"|"info"|nil
function roster.tell(text, tone)
  for _, member in ipairs(roster.present()) do
    dlmp.chat.tell(member.player, text, tone)
  end
end

return roster
