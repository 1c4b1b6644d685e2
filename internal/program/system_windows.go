package program

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/windows"
)

// ownGroup keeps a console's Ctrl-C from a process.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
}

// killGroup ends a process and all that it has started, if it is still there.
func killGroup(pid int) { _ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(pid)).Run() }

func toldToEnd(state *os.ProcessState) bool {
	return uint32(state.ExitCode()) == uint32(windows.STATUS_CONTROL_C_EXIT)
}

// pipes is the two named pipes to a program.
type pipes struct {
	requestsPath, repliesPath string
	requests                  io.WriteCloser
	replies                   io.ReadCloser

	// release ends the wait for a program that never opened them.
	release func()
}

func newPipes(dir string) (*pipes, error) {
	prefix := `\\.\pipe\` + filepath.Base(dir)
	p := &pipes{requestsPath: prefix + "-requests", repliesPath: prefix + "-replies"}
	requests, requestsErr := newPipe(p.requestsPath)
	replies, repliesErr := newPipe(p.repliesPath)
	p.requests, p.replies = requests, replies
	p.release = func() {
		for _, path := range []string{p.requestsPath, p.repliesPath} {
			if f, err := os.Open(path); err == nil {
				f.Close()
			}
		}
	}
	return p, errors.Join(requestsErr, repliesErr)
}

// A pipe waits for the program to open its end.
type pipe struct {
	file    *os.File
	connect func()
}

func newPipe(path string) (*pipe, error) {
	const buffer = 1 << 16
	handle, err := windows.CreateNamedPipe(windows.StringToUTF16Ptr(path), windows.PIPE_ACCESS_DUPLEX|windows.FILE_FLAG_FIRST_PIPE_INSTANCE,
		windows.PIPE_TYPE_BYTE|windows.PIPE_REJECT_REMOTE_CLIENTS, 1, buffer, buffer, 0, nil)
	if err != nil {
		return nil, &os.PathError{Op: "create", Path: path, Err: err}
	}
	// Connecting fails if the program was first; any other fault shows in Read or Write.
	return &pipe{os.NewFile(uintptr(handle), path), sync.OnceFunc(func() { _ = windows.ConnectNamedPipe(handle, nil) })}, nil
}

func (p *pipe) Read(b []byte) (int, error)  { p.connect(); return p.file.Read(b) }
func (p *pipe) Write(b []byte) (int, error) { p.connect(); return p.file.Write(b) }
func (p *pipe) Close() error                { return p.file.Close() }
