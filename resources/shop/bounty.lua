-- Pays for kills.
local economy = dlmp.import("economy")

local REWARD = dlmp.setting("kill_reward")
if REWARD % 1 ~= 0 or REWARD < 0 or REWARD > 1e12 then
  error("the setting kill_reward must be a whole number from 0 to 1e12")
end

dlmp.events.on("player_died", function(victim, damage)
  local killer = damage.attacker
  if REWARD == 0 or not killer or killer == victim or not dlmp.players.is_online(killer) then
    return
  end
  -- An id moves money once, so one victim pays one killer once in each minute. It must not name the victim's
  -- account, which would outlast that account's deletion.
  local account = dlmp.players.account(killer)
  local id = table.concat({ "kill", account, victim, math.floor(dlmp.time.unix() / 60) }, " ")
  economy.credit(id, account, REWARD, "a kill")
end)
