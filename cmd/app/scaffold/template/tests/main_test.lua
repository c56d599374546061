local test = dlmp.test

test.case("a note is stored and shown to everyone who is reading", function()
  local writer, reader = test.join("Writer"), test.join("Reader")
  test.press(writer, "open")
  test.press(reader, "open")
  test.contains(test.text(reader, "main"), "Nobody has signed yet.")

  test.equal(test.submit(writer, "main", "sign", { text = "Hello <there>" }), nil)
  test.contains(test.text(reader, "main"), "Writer Hello <there>")
end)

test.case("an empty note is refused", function()
  local player = test.join("Writer")
  test.press(player, "open")
  test.equal(test.submit(player, "main", "sign", { text = "" }), { text = "Fill this in." })
end)
