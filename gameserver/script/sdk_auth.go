package script

import (
	"cmp"
	"fmt"
	"slices"

	"dlmp/gameserver/script/binding"
)

var loginType = binding.Record("dlmp.Login", "What the site says of a session.",
	binding.Field{Name: "account", Type: binding.String}, nameParam,
	binding.Field{Name: "owner", Type: binding.Boolean}, binding.Field{Name: "bot", Type: binding.Boolean},
	binding.Field{Name: "guest", Type: binding.Boolean}, binding.Field{Name: "permissions", Type: binding.List(binding.String)})

func (r *instance) mustBeAuth() error {
	if !r.isAuth() {
		return fmt.Errorf("this is for the auth resource alone, which game.auth_resource says is %q", r.host.options.AuthResource)
	}
	return nil
}

func authModule() module {
	guarded := func(do func(*instance, args) error) func(*instance, args) (any, error) {
		return func(r *instance, a args) (any, error) {
			if err := r.mustBeAuth(); err != nil {
				return nil, err
			}
			return nil, do(r, a)
		}
	}
	return module{Name: "auth", Doc: "For the resource named by `game.auth_resource`, which alone reaches sessions in PreAuth. If its handler fails, the session is refused.", Functions: []function{{
		Name: "request_login", Doc: "Shows the site's login form. `login_verified` follows a good login.", Params: fields{playerParam},
		Run: guarded(func(r *instance, a args) error { return r.host.core.RequestLogin(player(a)) }),
	}, {
		Name: "admit", Doc: "Lets in a session whose login was verified, once this handler and all of `login_verified` have ended without an error. Its views close, and `player_joined` follows.", Params: fields{playerParam},
		Run: guarded(func(r *instance, a args) error {
			err := r.host.core.CheckAdmit(player(a))
			if err == nil && !slices.Contains(r.task.admits, player(a)) {
				r.task.admits = append(r.task.admits, player(a))
			}
			return err
		}),
	}, {
		Name: "refuse", Doc: "Turns a session away with a reason.", Params: fields{playerParam, {Name: "reason", Type: binding.String, Optional: true}},
		Run: guarded(func(r *instance, a args) error {
			return r.host.core.Refuse(player(a), cmp.Or(text(a, 1), "This server did not let you in."))
		}),
	}}}
}
