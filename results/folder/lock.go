package folder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// A lock keeps other runs out of a folder. The system releases it when the
// process dies, however that happens.
type lock struct{ *flock.Flock }

func acquire(dir string) (lock, error) {
	path := filepath.Join(dir, workDir, "lock")
	for {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return lock{}, err
		}
		l := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
		switch held, err := l.TryLock(); {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			return lock{}, err
		case !held:
			return lock{}, refusef("another run is writing to %s; wait for it, or choose another folder with --out", dir)
		}
		// A run that was just ending may have deleted the file that we locked.
		locked, err := l.Stat()
		if err != nil {
			return lock{}, errors.Join(err, l.Unlock())
		}
		if current, err := os.Stat(path); err == nil && os.SameFile(locked, current) {
			return lock{l}, nil
		}
		_ = l.Unlock() // it guards nothing
	}
}

// release deletes the lock, and the working folder if that leaves it empty.
func (l lock) release() error {
	held := os.Remove(l.Path()) != nil // Windows can't delete an open file
	err := l.Unlock()
	if held {
		_ = os.Remove(l.Path())
	}
	_ = os.Remove(filepath.Dir(l.Path()))
	return err
}
