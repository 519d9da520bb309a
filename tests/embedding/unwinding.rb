# Each method leaves the host's `guarded` in another way, and returns what happened, in order.
def note(event) = $events << event

def events
  $events = []
  yield
  $events.join(" ")
end

def raising
  events do
    guarded(:outer) do
      guarded(:inner) { [1].each { raise "boom" } }
    ensure
      note :ensure
    end
  rescue RuntimeError => e
    note e.message
  end
end

def breaking = events { note guarded(:outer) { break :broke } }
def throwing = events { note catch(:out) { guarded(:outer) { [2, 1].sort { throw :out, :thrown } } } }
def find_first = guarded(:outer) { return :returned }
def returning = events { note find_first }

def in_a_fiber
  events do
    fiber = Fiber.new { guarded(:outer) { Fiber.yield } }
    fiber.resume
    fiber.raise "stop"
  rescue RuntimeError => e
    note e.message
  end
end

def descend = descend + 1

def overflowing
  events do
    guarded(:outer) { descend }
  rescue SystemStackError
    note :overflow
  end
end

def in_a_try = events { note attempt { raise "caught" }.message }

# A destructor calls this, while another exception is on its way.
def destroyed(name)
  GC.start
  Integer("none")
rescue ArgumentError => e
  note name unless e.backtrace.empty?
end
