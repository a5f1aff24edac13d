package worker

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/paddock-app/paddock/sandbox/internal/wire"
)

// A memory is a guest's linear memory: address space up to the limit, which is
// backed as the guest grows. A slice would be copied at each step, and take three
// times the room.
type memory struct {
	space []byte
	size  int
}

// Reallocate stops a guest that asks for too much, where refusing would leave it
// to report that in its own way.
func (m *memory) Reallocate(size uint64) []byte {
	if size > uint64(len(m.space)) {
		panic(limitError(wire.Memory))
	}
	if grown := int(size); grown > m.size { //nolint:gosec // It fits in the space.
		if commit(m.space[m.size:grown]) != nil {
			panic(limitError(wire.Memory))
		}
		m.size = grown
	}
	return m.space[:size]
}

// Free is left to the instance, since wazero calls it only for some failures.
func (*memory) Free() {}

// An instance is a running module. It has real clocks and random numbers, and no
// file, variable or socket.
type instance struct {
	api.Module
	memory    *memory
	functions map[string]api.Function
}

// function keeps what it looks up, since each has a stack of its own.
func (i *instance) function(name string) api.Function {
	if i.functions[name] == nil {
		i.functions[name] = i.ExportedFunction(name)
	}
	return i.functions[name]
}

func (p *program) instantiate(ctx context.Context, limit int64, config wazero.ModuleConfig) (_ *instance, err error) {
	space, err := reserve(int(limit))
	if err != nil {
		return nil, fmt.Errorf("reserve the guest's memory: %w", err)
	}
	i := &instance{memory: &memory{space: space}, functions: map[string]api.Function{}}
	defer func() {
		if recover() != nil { // The first memory is allocated outside the engine.
			err = limitError(wire.Memory)
		}
		if err != nil {
			i.close(ctx)
		}
	}()
	allocator := experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return i.memory })
	config = config.WithName("").WithStartFunctions().
		WithSysWalltime().WithSysNanotime().WithSysNanosleep().WithRandSource(rand.Reader)
	module, err := p.InstantiateModule(experimental.WithMemoryAllocator(ctx, allocator), p.module, config)
	if err != nil {
		return nil, err
	}
	i.Module = module
	return i, nil
}

func (i *instance) bytes() []byte { return i.memory.space[:i.memory.size] }

func (i *instance) close(ctx context.Context) {
	if i.Module != nil {
		_ = i.Close(ctx)
	}
	release(i.memory.space)
}
