package worker

import (
	"context"
	"errors"
	"slices"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// A language is one of Paddock's own guests. Its methods panic with errors.
type language interface {
	wasm() string
	// imports adds the host's functions, which serve the call that current returns.
	imports(env wazero.HostModuleBuilder, current func() (exports, *call))
	// carried lists the globals whose values matter from one call to the next.
	carried() []int
	// start makes a new instance ready for calls.
	start(e exports)
	run(e exports, c *call)
}

// exports calls a module's functions, whose values are all 32-bit integers.
type exports struct {
	ctx context.Context
	*instance
}

func (e exports) call(name string, args ...uint32) uint32 {
	stack := make([]uint64, len(args)+1)
	for i, arg := range args {
		stack[i] = uint64(arg)
	}
	if err := e.function(name).CallWithStack(e.ctx, stack); err != nil {
		panic(err)
	}
	return api.DecodeU32(stack[0])
}

// view returns a piece of the guest's memory, which is good until its next call.
func (e exports) view(address, size uint32) []byte {
	piece, ok := e.Memory().Read(address, size)
	if !ok {
		panic(errors.New("the guest named memory that it does not have"))
	}
	return piece
}

func try(action func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err, _ = cause.(error)
			if err == nil {
				panic(cause)
			}
		}
	}()
	action()
	return nil
}

// A resident keeps a language started, since that takes far longer than a call.
// After each call it rewinds the instance to its snapshot, or replaces it where
// that can't be done, so no call sees anything of another.
type resident struct {
	language language
	program  *program
	instance *instance
	limit    int64
	current  *call

	// The snapshot is an instance's whole state: these guests never change their tables.
	memory  snapshot
	globals []uint64
}

func (r *resident) load(ctx context.Context, compiler compiler, c *call) (err error) {
	r.current = c
	if r.program == nil {
		if r.program, err = compiler.compile(ctx, []byte(r.language.wasm()), c); err != nil || r.program == nil {
			return err
		}
		env := r.program.NewHostModuleBuilder("env")
		r.language.imports(env, func() (exports, *call) { return exports{ctx, r.instance}, r.current })
		if _, err := env.Instantiate(ctx); err != nil {
			return err
		}
	}
	if r.instance != nil && r.limit == c.Memory || c.CompileOnly {
		return nil
	}
	r.limit = c.Memory
	return r.replace(ctx)
}

func (r *resident) run(ctx context.Context, c *call) error {
	err := try(func() { r.language.run(exports{ctx, r.instance}, c) })
	c.outcome.Memory = int64(r.instance.memory.size)
	return err
}

func (r *resident) clean(ctx context.Context, failed bool) {
	r.current = nil
	if !failed && len(r.instance.bytes()) == r.memory.size() && slices.Equal(r.globalsOf(r.instance), r.globals) {
		r.memory.restore(r.instance.bytes())
	} else {
		_ = r.replace(ctx) // The next load tries again, and reports it.
	}
}

func (r *resident) replace(ctx context.Context) error {
	if r.instance != nil {
		r.instance.close(ctx)
		r.instance = nil
	}
	fresh, err := r.program.instantiate(ctx, r.limit, wazero.NewModuleConfig())
	if err != nil {
		return err
	}
	err = try(func() {
		// Globals can be read but not set, so a snapshot serves only where they are right.
		if r.memory != nil && slices.Equal(r.globalsOf(fresh), r.globals) {
			pages := (r.memory.size() - len(fresh.bytes())) >> 16
			fresh.Memory().Grow(uint32(pages)) //nolint:gosec // A count of pages.
			r.memory.restore(fresh.bytes())
		} else {
			r.language.start(exports{ctx, fresh})
			r.memory = snapshotOf(fresh.bytes())
			r.globals = r.globalsOf(fresh)
		}
	})
	if err != nil {
		fresh.close(ctx)
		return err
	}
	r.instance = fresh
	return nil
}

func (r *resident) globalsOf(i *instance) (values []uint64) {
	for _, n := range r.language.carried() {
		values = append(values, i.Module.(experimental.InternalModule).Global(n).Get())
	}
	return values
}
