// Package worker speaks Bazel's persistent worker protocol, with multiplexing
// and cancellation.
package worker

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"runtime/debug"
	"strings"
	"sync"

	pb "github.com/rules-mruby/rules_mruby/proto"
	"google.golang.org/protobuf/encoding/protodelim"
)

// A Request is one action.
type Request struct {
	Args    []string
	Dir     string // what the paths in Args are relative to; empty for the working directory
	Verbose bool
}

// A Handler runs a request, and writes what the user should see to output. It
// is called concurrently, and should return soon after ctx is cancelled.
type Handler func(ctx context.Context, request Request, output io.Writer) error

type server struct {
	handle Handler

	mu       sync.Mutex
	out      io.Writer
	writeErr error
	running  map[int32]context.CancelFunc
}

// Serve answers the requests of in until it ends. Nothing else may write to out.
func Serve(ctx context.Context, in io.Reader, out io.Writer, handle Handler) error {
	s := &server{handle: handle, out: out, running: map[int32]context.CancelFunc{}}
	var requests sync.WaitGroup
	reader := bufio.NewReader(in)
	for {
		request := new(pb.WorkRequest)
		// The default limit of 4 MiB is too low for a long list of inputs.
		if err := (protodelim.UnmarshalOptions{MaxSize: -1}).UnmarshalFrom(reader, request); err != nil {
			requests.Wait()
			if err == io.EOF {
				err = nil
			}
			return errors.Join(err, s.writeErr)
		}
		if request.Cancel {
			s.cancel(request.RequestId)
			continue
		}
		ctx, cancel := context.WithCancel(ctx)
		s.mu.Lock()
		s.running[request.RequestId] = cancel
		s.mu.Unlock()
		requests.Go(func() {
			defer cancel()
			s.respond(s.run(ctx, request))
		})
	}
}

// cancel ignores a request that has been answered, since each gets one response.
func (s *server) cancel(id int32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cancel := s.running[id]; cancel != nil {
		cancel()
	}
}

func (s *server) run(ctx context.Context, request *pb.WorkRequest) *pb.WorkResponse {
	var output strings.Builder
	err := s.handleSafely(ctx, Request{request.Arguments, request.SandboxDir, request.Verbosity > 0}, &output)
	response := &pb.WorkResponse{RequestId: request.RequestId}
	if ctx.Err() != nil {
		response.WasCancelled = true
		return response
	}
	if err != nil {
		response.ExitCode = 1
		fmt.Fprintln(&output, err)
	}
	// A message may quote Ruby source, but a protobuf string must be UTF-8.
	response.Output = strings.ToValidUTF8(output.String(), "\uFFFD")
	return response
}

func (s *server) handleSafely(ctx context.Context, request Request, output io.Writer) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			log.Printf("panic: %v\n%s", cause, debug.Stack())
			err = fmt.Errorf("internal error: %v (the worker's log has the stack)", cause)
		}
	}()
	return s.handle(ctx, request, output)
}

func (s *server) respond(response *pb.WorkResponse) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.running, response.RequestId)
	if s.writeErr == nil {
		_, s.writeErr = protodelim.MarshalTo(s.out, response)
	}
}
