-- Channels that exist while somebody is in them. A player is in at most one of each set.
local rooms = {}

---@class voice.Room
---@field key string|integer
---@field channel dlmp.VoiceChannel
---@field size integer

---@class voice.Rooms
---@field move fun(player: dlmp.Player, key: string|integer|nil): boolean whether that is a change; nil is no room
---@field of fun(player: dlmp.Player): voice.Room?

---@param create fun(key: string|integer): dlmp.VoiceChannel
---@return voice.Rooms
function rooms.new(create)
  ---@type table<string|integer, voice.Room>, table<dlmp.Player, voice.Room>
  local by_key, by_player = {}, {}

  local function move(player, key)
    local old = by_player[player]
    if key == (old and old.key) then
      return false
    end
    if old then
      dlmp.voice.leave(player, old.channel)
      old.size, by_player[player] = old.size - 1, nil
      if old.size == 0 then
        dlmp.voice.remove_channel(old.channel)
        by_key[old.key] = nil
      end
    end
    if key then
      local room = by_key[key] or { key = key, channel = create(key), size = 0 }
      by_key[key] = room
      dlmp.voice.join(player, room.channel)
      room.size, by_player[player] = room.size + 1, room
    end
    return true
  end

  return { move = move, of = function(player) return by_player[player] end }
end

return rooms
