package cli

import (
	"errors"
	"io"
	"os"
)

// overwrite writes into the file that is there, so that its mode, its owner and the links to it stay.
func overwrite(name string, data []byte) (err error) {
	file, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	// The file grows first, so that a full disk is met while the old text is whole.
	if _, err := file.Write(data[min(size, int64(len(data))):]); err != nil {
		return errors.Join(err, file.Truncate(size))
	}
	if _, err := file.WriteAt(data, 0); err != nil {
		return err
	}
	return file.Truncate(int64(len(data)))
}
