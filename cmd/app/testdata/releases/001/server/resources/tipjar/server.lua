local jar = require("jar")
local economy, shop = dlmp.import("economy"), dlmp.import("shop")

dlmp.actions.on("open", function(player)
  local state = jar.state()
  if dlmp.players.is_online(player) then
    dlmp.views.open(player, "jar", state)
    dlmp.views.open(player, "board", { total = state.total })
  end
end)

dlmp.views.on("jar", "give", function(player, form, action_id)
  local account, name = dlmp.players.account(player), dlmp.players.name(player)
  local balance, problem = economy.charge(action_id, account, form.amount, "a tip")
  if not balance then
    return { errors = { amount = problem } }
  end
  jar.add(action_id, account, name, form)
  if not form.quietly and dlmp.players.is_online(player) then
    dlmp.views.open(player, "thanks", { text = dlmp.setting("thanks"), tone = "success" })
  end
  return { state = jar.state() }
end)

dlmp.views.on("board", "hide", function() return { close = true } end)

dlmp.pages.on_open("tips", function()
  local rows = {}
  for i, tip in ipairs(jar.state().tips) do
    rows[i] = { tip.name, tip.amount }
  end
  return { columns = { "From", "Amount" }, rows = rows }
end)

dlmp.commands.add("wealth", { help = "Say what you have." }, function(player)
  local account = dlmp.players.account(player)
  return string.format("%d %s, %d coffees, %d trucks",
    economy.balance(account), economy.currency(), shop.held(account, "coffee"), shop.held(account, "truck"))
end)

dlmp.commands.add("tips", { help = "Show the largest tip.", permission = "tipjar.count" }, function()
  local tip = jar.largest()
  local form = dlmp.json.decode(tip.form)
  return string.format("%s was %s; seal %d, %d", tip.name, form.mood, tip.seal:byte(1, 2))
end)

dlmp.console.add("smite", {
  help = "Kill a player who does not tip, in another's name.",
  args = { { name = "miser", type = "player" }, { name = "avenger", type = "player" } },
}, function(miser, avenger)
  dlmp.players.kill(miser, avenger)
  return "Done."
end)

dlmp.events.on("account_deleted", function(account)
  dlmp.db.exec("DELETE FROM tips WHERE account = ?", account)
end)
