package pages

import (
	"errors"
	"io"
	"mime/multipart"
	"net/url"

	"github.com/labstack/echo/v4"
)

const uploadKey = "pages.upload"

// BeginUpload reads a multipart form up to its file, which must come last, and makes the fields before it the request's.
// The file stays unread, so that nobody can make the site take one before a guard has admitted them.
func BeginUpload(c echo.Context, maxFieldBytes int64) error {
	const maxFields = 16
	r := c.Request()
	reader, err := r.MultipartReader()
	if err != nil {
		return err
	}
	r.PostForm = url.Values{}
	for range maxFields {
		part, err := reader.NextRawPart()
		if err == io.EOF { //nolint:errorlint // one that is wrapped is a form cut short
			return nil
		}
		if err != nil {
			return err
		}
		if part.FileName() != "" {
			c.Set(uploadKey, part)
			return nil
		}
		value, err := io.ReadAll(io.LimitReader(part, maxFieldBytes+1))
		if maxFieldBytes -= int64(len(value)); err != nil || maxFieldBytes < 0 {
			break
		}
		r.PostForm.Add(part.FormName(), string(value))
	}
	return errors.New("the fields are too many, too large or cut short")
}

// Upload returns the file at which [BeginUpload] stopped, or nil.
func Upload(c echo.Context) *multipart.Part {
	part, _ := c.Get(uploadKey).(*multipart.Part)
	return part
}
