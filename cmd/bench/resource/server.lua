local VIEWS = { "state", "rendered" }

local function echo(_, form)
  return { state = { item = form.item, count = form.count, pos = { form.x, form.y, form.z }, ok = form.ok } }
end

for _, view in ipairs(VIEWS) do
  dlmp.views.on(view, "order", echo)
end

dlmp.commands.add("bench", { help = "Open the benchmark's views." }, function(player)
  for _, view in ipairs(VIEWS) do
    dlmp.views.open(player, view, { item = "nothing", count = 0, pos = { 0, 0, 0 }, ok = false })
  end
end)
