package script

import (
	"cmp"
	"fmt"

	"dlmp/gameserver/facade"
	"dlmp/gameserver/script/binding"
)

var loginType = binding.Record("dlmp.Login", "What the site says of a session.",
	binding.Field{Name: "account", Type: binding.String}, nameParam,
	binding.Field{Name: "owner", Type: binding.Boolean}, binding.Field{Name: "bot", Type: binding.Boolean},
	binding.Field{Name: "permissions", Type: binding.List(binding.String)})

func (r *instance) mustBeAuth() error {
	if !r.isAuth() {
		return fmt.Errorf("this is for the auth resource alone, which game.auth_resource says is %q", r.host.options.AuthResource)
	}
	return nil
}

func authModule() module {
	guarded := func(do func(*facade.Core, args) error) func(*instance, args) (any, error) {
		return func(r *instance, a args) (any, error) {
			if err := r.mustBeAuth(); err != nil {
				return nil, err
			}
			return nil, do(r.host.core, a)
		}
	}
	return module{Name: "auth", Doc: "For the resource named by `game.auth_resource`, which alone reaches sessions in PreAuth. If its handler fails, the session is refused.", Functions: []function{{
		Name: "request_login", Doc: "Shows the site's login form. `login_verified` follows a good login.", Params: fields{playerParam},
		Run: guarded(func(core *facade.Core, a args) error { return core.RequestLogin(player(a)) }),
	}, {
		Name: "admit", Doc: "Lets in a session whose login was verified, once this handler has ended. Its views close, and `player_joined` follows.", Params: fields{playerParam},
		Run: guarded(func(core *facade.Core, a args) error { return core.Admit(player(a)) }),
	}, {
		Name: "refuse", Doc: "Turns a session away with a reason.", Params: fields{playerParam, {Name: "reason", Type: binding.String, Optional: true}},
		Run: guarded(func(core *facade.Core, a args) error {
			return core.Refuse(player(a), cmp.Or(text(a, 1), "This server did not let you in."))
		}),
	}}}
}
