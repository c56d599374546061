package app

import (
	"context"
	"slices"
	"strings"
	"time"

	"dlmp/authsite/audit"
	"dlmp/cmd/app/archive"
	"dlmp/cmd/app/config"
)

type restoreCommand struct {
	File    string `arg:"" help:"An archive from dlmp backup or the admin panel."`
	Replace bool   `xor:"act" help:"Replace the data that is there, and keep that aside."`
	Verify  bool   `xor:"act" help:"Only check the archive."`
}

func (c restoreCommand) Run(ctx context.Context, in *invocation) error {
	if c.Verify {
		manifest, err := archive.Verify(ctx, c.File)
		if err == nil {
			report(in, "Found no fault in "+c.File, c.File, manifest, nil, nil)
		}
		return err
	}
	r, err := archive.Restore(ctx, c.File, archive.Target{Dir: in.dir, Environ: in.Environ, Replace: c.Replace})
	if err != nil {
		return err
	}
	var notes []string
	if r.Aside != "" {
		notes = append(notes, "The files that it replaced are in "+r.Aside+".")
	}
	if len(r.AsideSchemas) > 0 {
		notes = append(notes, "The PostgreSQL data that it replaced is in the schemas "+strings.Join(r.AsideSchemas, ", ")+".")
	}
	for _, fault := range startFaults(in, r) {
		notes = append(notes, "Mend this before you start the server: "+fault.Error())
	}
	if slices.ContainsFunc(in.Environ, func(v string) bool { return strings.HasPrefix(v, "DLMP_") && strings.Contains(v, "_POSTGRES_URL=") }) {
		notes = append(notes, "server.toml is as it was backed up. Start the server with the same PostgreSQL variables, or put the URLs there.")
	}
	if r.Manifest.Site != "" {
		site := shellSite{cfg: r.Config, source: siteSource(in.dir, r.Config)}
		if err := site.note(ctx, audit.Act{Action: "restore", Detail: "a backup of " + r.Manifest.CreatedAt.Format(time.RFC3339)}); err != nil {
			notes = append(notes, "It is not in the audit log: "+err.Error())
		}
	}
	report(in, "Restored "+c.File, c.File, r.Manifest, notes, map[string]any{"replaced_files": r.Aside, "replaced_schemas": append([]string{}, r.AsideSchemas...)})
	return nil
}

// startFaults returns what is wrong with a restored configuration, or with the files that it names, which a backup may have left out.
func startFaults(in *invocation, r archive.Restored) []error {
	cfg, err := config.Load(in.dir, in.Environ)
	if err != nil {
		return []error{err}
	}
	var siteErr error
	if r.Manifest.Site == "" {
		_, siteErr = siteTransport(cfg)
	}
	_, certificateErr := checkCertificates(cfg)
	return slices.DeleteFunc([]error{siteErr, certificateErr}, func(err error) bool { return err == nil })
}
