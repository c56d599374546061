-- Tells everyone who comes and goes. In a rush it gives a count, since a line for each would go to each.
local MOST_NAMED, SECONDS = 8, 5

---What has happened within the last seconds, by its wording.
---@type table<string, {count: integer, last: string}>
local spells = {}

---@param what string
local function sum_up(what)
  local spell = spells[what]
  spells[what] = nil
  local unnamed = spell.count - MOST_NAMED
  if unnamed == 1 then
    dlmp.chat.tell_all(spell.last .. " " .. what)
  elseif unnamed > 1 then
    dlmp.chat.tell_all(unnamed .. " more players " .. what:gsub("^was", "were"))
  end
end

---@param player dlmp.Player
---@param what string such as "was kicked."
return function(player, what)
  if not dlmp.setting("announce") or dlmp.players.is_bot(player) then
    return
  end
  if not spells[what] then
    spells[what] = { count = 0, last = "" }
    dlmp.timers.after(SECONDS, function() sum_up(what) end)
  end
  local spell = spells[what]
  spell.count, spell.last = spell.count + 1, dlmp.players.name(player)
  if spell.count <= MOST_NAMED then
    dlmp.chat.tell_all(spell.last .. " " .. what)
  end
end
