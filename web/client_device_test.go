package web_test

import "testing"

func TestTheBrowserKeepsAKeyForEachServerThatNoScriptCanReadOut(t *testing.T) {
	t.Parallel()
	r := modules(t, "device")
	expectValue(t, r.Document, `(async () => {
		const [first, again, other] = [await deviceFor("a"), await deviceFor("a"), await deviceFor("b")].map(d => String(d.publicKey));
		const resultOf = request => new Promise(resolve => request.onsuccess = () => resolve(request.result));
		const stored = await resultOf((await resultOf(indexedDB.open("dlmp"))).transaction("devices").objectStore("devices").get("a"));
		return [first === again, first === other, await crypto.subtle.exportKey("pkcs8", stored.privateKey).then(() => "read out", e => e.name)];
	})()`, `[true, false, "InvalidAccessError"]`)
}
