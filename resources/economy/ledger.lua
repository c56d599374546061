-- Moves money. Each change is one transaction, and one with an id takes effect once however often it is asked for.
local ledger = {}

ledger.MAX = 1e15 -- well within what a Lua number holds exactly

local REFUND = "refund of "

---@param amount any
local function check_amount(amount)
  if type(amount) ~= "number" or amount % 1 ~= 0 or amount < 1 or amount > ledger.MAX then
    error("an amount must be a whole number from 1 to 1e15, not " .. tostring(amount), 0)
  end
end

---Puts an id in its caller's name, so that two resources can neither share a payment nor refund each other's.
---@param id any
---@return string
local function own(id)
  if type(id) ~= "string" or id == "" then
    error("an id must be a string", 0)
  end
  return dlmp.caller() .. ":" .. id
end

---@param account string
---@return integer
function ledger.balance(account)
  if type(account) ~= "string" or account == "" then
    error("an account is the string that dlmp.players.account gives, not " .. tostring(account), 0)
  end
  local wallet = dlmp.db.one("SELECT balance FROM wallets WHERE account = ?", account)
  return wallet and wallet.balance or dlmp.setting("starting_balance")
end

---@param id string?
---@param account string
---@param amount integer
---@param reason string
local function record(id, account, amount, reason)
  dlmp.db.exec("INSERT INTO entries (id, account, amount, reason, at) VALUES (?, ?, ?, ?, ?)",
    id, account, amount, reason, dlmp.time.unix())
end

---@param id string
---@return {account: string, amount: integer}?
local function entry(id)
  return dlmp.db.one("SELECT account, amount FROM entries WHERE id = ?", id)
end

---Inside a transaction: changes a balance that has been checked, and opens the wallet if it is new.
---@param id string?
---@param account string
---@param amount integer
---@param reason string
---@return integer balance
local function apply(id, account, amount, reason)
  local opening = dlmp.setting("starting_balance")
  if dlmp.db.exec("INSERT INTO wallets VALUES (?, ?) ON CONFLICT (account) DO NOTHING", account, opening) == 1 then
    record(nil, account, opening, "starting balance")
  end
  record(id, account, amount, reason)
  dlmp.db.exec("UPDATE wallets SET balance = balance + ? WHERE account = ?", amount, account)
  return ledger.balance(account)
end

---@param account string
---@param amount integer
---@return string? problem
local function refusal(account, amount)
  local balance = ledger.balance(account)
  if balance + amount < 0 then
    return string.format("That is %d %s, and you have %d.", -amount, dlmp.setting("currency"), balance)
  elseif amount > 0 and balance + amount > ledger.MAX then
    return "That is more than a wallet can hold."
  end
end

---@param id string?
---@param account string
---@param amount integer negative to take
---@param reason string?
---@return integer? balance
---@return string? problem
function ledger.move(id, account, amount, reason)
  local balance, problem, changed = dlmp.db.transaction(function()
    local earlier = id and entry(id)
    if earlier and (earlier.account ~= account or earlier.amount ~= amount) then
      error("the id " .. id .. " was used for another account or amount", 0)
    elseif earlier and entry(REFUND .. id) then
      return nil, "That payment was refunded."
    elseif earlier then
      return ledger.balance(account)
    end
    local refused = refusal(account, amount)
    if refused then
      return nil, refused
    end
    return apply(id, account, amount, reason or ""), nil, true
  end)
  if changed then
    dlmp.events.emit("changed", account, balance)
  end
  return balance, problem
end

---@param id string
---@param account string
---@param amount integer
---@param reason string?
function ledger.charge(id, account, amount, reason)
  check_amount(amount)
  return ledger.move(own(id), account, -amount, reason)
end

---@param id string
---@param account string
---@param amount integer
---@param reason string?
function ledger.credit(id, account, amount, reason)
  check_amount(amount)
  return ledger.move(own(id), account, amount, reason)
end

---Gives back a charge, once.
---@param id string
---@return boolean charged whether there was such a charge
function ledger.refund(id)
  id = own(id)
  local charge, balance = dlmp.db.transaction(function()
    local found = entry(id)
    if not found or found.amount >= 0 then
      return nil
    elseif entry(REFUND .. id) then
      return found
    end
    return found, apply(REFUND .. id, found.account, -found.amount, "refund")
  end)
  if balance then
    dlmp.events.emit("changed", charge.account, balance)
  end
  return charge ~= nil
end

---@param from string
---@param to string another account
---@param amount integer
---@return integer? balance of the payer
---@return string? problem
function ledger.transfer(from, to, amount)
  check_amount(amount)
  local problem, left, received = dlmp.db.transaction(function()
    local refused = refusal(from, -amount) or refusal(to, amount)
    if refused then
      return refused
    end
    return nil, apply(nil, from, -amount, "paid to " .. to), apply(nil, to, amount, "paid by " .. from)
  end)
  if not problem then
    dlmp.events.emit("changed", from, left)
    dlmp.events.emit("changed", to, received)
  end
  return left, problem
end

---Forgets an account. Those who paid it or were paid by it keep their entries, without its id.
---@param account string
function ledger.erase(account)
  dlmp.db.transaction(function()
    for _, name in ipairs({ "entries", "wallets", "names" }) do
      dlmp.db.exec("DELETE FROM " .. name .. " WHERE account = ?", account)
    end
    for _, words in ipairs({ "paid to ", "paid by " }) do
      dlmp.db.exec("UPDATE entries SET reason = ? WHERE reason = ?", words .. "a deleted account", words .. account)
    end
  end)
end

return ledger
