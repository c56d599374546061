local ledger = require("ledger")

local opening = dlmp.setting("starting_balance")
if opening % 1 ~= 0 or opening < 0 or opening > ledger.MAX then
  error("the setting starting_balance must be a whole number from 0 to 1e15")
end

dlmp.export("balance", ledger.balance)
dlmp.export("charge", ledger.charge)
dlmp.export("credit", ledger.credit)
dlmp.export("refund", ledger.refund)
dlmp.export("erase", ledger.erase)
dlmp.export("currency", function() return dlmp.setting("currency") end)

dlmp.events.on("account_deleted", ledger.erase)

---@param amount integer
---@return string
local function money(amount)
  return string.format("%d %s", amount, dlmp.setting("currency"))
end

dlmp.commands.add("balance", { help = "Show how much you have." }, function(player)
  return "You have " .. money(ledger.balance(dlmp.players.account(player))) .. "."
end)

local PLAYER_AND_AMOUNT = { { name = "player", type = "player" }, { name = "amount", type = "integer" } }

dlmp.commands.add("pay", { help = "Give money away.", args = PLAYER_AND_AMOUNT }, function(player, to, amount)
  if to == player then
    return "You cannot pay yourself."
  elseif amount < 1 or amount > ledger.MAX then
    return "That is not an amount that you can pay."
  end
  -- Either may leave while the database works, so their names are read first.
  local payer, payee = dlmp.players.name(player), dlmp.players.name(to)
  local balance, problem = ledger.transfer(dlmp.players.account(player), dlmp.players.account(to), amount)
  if not balance then
    return problem
  end
  if dlmp.players.is_online(to) then
    dlmp.chat.tell(to, payer .. " paid you " .. money(amount) .. ".")
  end
  return "You paid " .. payee .. " " .. money(amount) .. ", and have " .. money(balance) .. "."
end)

dlmp.console.add("grant", { help = "Give a player money.", args = PLAYER_AND_AMOUNT }, function(player, amount)
  if amount < 1 then
    return nil, "the amount must be 1 or more"
  end
  local name = dlmp.players.name(player)
  local balance, problem = ledger.move(nil, dlmp.players.account(player), amount, "granted")
  if not balance then
    return nil, problem
  end
  return name .. " has " .. money(balance) .. ".", { balance = balance }
end)
