package prove

import "strings"

// results are the summaries of C methods that store nothing which the analysis follows. They have the keys of
// summaries. A predicate that is in neither table gives true or false.
var results = map[string]summary{}

// list takes names of methods, each run of them led by a "Class#", a "Class." or a lone "#".
func list(result summary, methods string) {
	var prefix string
	for _, word := range strings.Fields(methods) {
		if strings.HasSuffix(word, "#") || strings.HasSuffix(word, ".") {
			prefix = word
			continue
		}
		results[prefix+word] = func(n native) Type {
			n.yieldsAnything()
			return result(n)
		}
	}
}

func givesInstance(class string) summary {
	return func(n native) Type { return n.instanceOfNamed(class) }
}

func givesSome(element summary) summary {
	return func(n native) Type { return n.array(element(n)) }
}

func listResults() {
	listImmediates()
	listTexts()
	listObjects()
	listOpaque()
}

func listImmediates() {
	list(gives(Bool), `# == != === ! !~ < <= > >= eof isatty sync require require_relative load
		BasicObject# __case_eqq  TrueClass# & | ^  FalseClass# & | ^  NilClass# & | ^  Time# isdst  File. fnmatch
		GC. enable disable stress generational_mode  BasicSocket# do_not_reverse_lookup  BasicSocket. do_not_reverse_lookup
		Socket::Option# bool  Warning. [] []=`)
	list(maybe(gives(Bool)), `Module# < <= > >=  Kernel# system  Kernel. system  # casecmp?`)
	list(gives(Nil), `# initialize close close_read close_write ungetbyte ungetc
		BasicObject# __read_only_global __refuse_keywords singleton_method_added singleton_method_removed singleton_method_undefined
		# __data_section autoload  Class# inherited  Array# __check_frozen  Enumerator# feed  NilClass# =~
		Module# const_added extended included prepended method_added method_removed method_undefined
		GC. start compact  ObjectSpace. garbage_collect  IO. _sysclose  BasicSocket# _setnonblock  Socket. _bind _connect _listen`)
	list(gives(0), `# exec  BasicObject# __bare_super_outside_def  SystemCallError. _sys_fail`)
	list(gives(Int), `# size length hash object_id __id__ arity to_i to_int numerator denominator sleep spawn srand
		# lineno pos tell seek sysseek fileno write syswrite pwrite readbyte listen bind connect connect_nonblock sysaccept
		Array# __count  Numeric# div ceil floor round truncate  Rational# div ceil floor round truncate  Regexp# options
		Time# year month mon day mday wday yday hour min sec usec nsec tv_sec tv_usec tv_nsec utc_offset gmt_offset
		StringScanner# pointer charpos rest_size  IO# rewind fsync  StringIO# rewind truncate  IO. binwrite sysopen
		File# chmod flock truncate  File. chmod delete unlink link symlink rename truncate umask  File::Stat# gid uid ino mode nlink
		Dir. mkdir rmdir delete unlink  Process. pid ppid uid wait waitpid  Process::Status# pid  SystemExit# status  SignalException# signo
		Random# seed  Random. seed new_seed  GC. count interval_ratio step_ratio total_time  ObjectSpace. each_object memsize_of memsize_of_all
		Addrinfo# afamily pfamily protocol socktype ip_port  BasicSocket# send setsockopt shutdown  UDPSocket# send
		Socket. _accept _sockaddr_family _socket  Socket::Option# family level optname int`)
	list(maybe(gives(Int)), `# <=> getbyte infinite? size? fork pid  Enumerator# size  Symbol# =~ casecmp  Regexp# =~ ~
		MatchData# begin end bytebegin byteend match_length  Integer. try_convert  SystemCallError# errno  Process::Status# exitstatus termsig
		StringScanner# skip skip_until match? exist? matched_size peek_byte scan_byte scan_integer`)
	list(gives(Float), `# to_f fdiv  Float# quo next_float prev_float  Complex# abs magnitude arg angle phase`)
	list(maybe(gives(Float)), `Regexp# timeout  Regexp. timeout`)
	list(gives(Int|Float), `Numeric# arg angle phase real imag imaginary  Complex# abs2  Enumerator::ArithmeticSequence# begin end step`)
	list(gives(AnySymbol), `# to_sym intern original_name alias_method __method__ __callee__
		Symbol# capitalize downcase upcase swapcase succ next  Method# name  UnboundMethod# name  NameError# name  LocalJumpError# reason`)
	list(givesSome(gives(Int)), `MatchData# offset byteoffset  BasicSocket# getpeereid`)
	list(givesSome(gives(AnySymbol)), `# members methods private_methods protected_methods public_methods singleton_methods
		instance_variables global_variables local_variables constants class_variables attr attr_accessor attr_reader attr_writer
		Module# instance_methods private_instance_methods protected_instance_methods public_instance_methods undefined_instance_methods
		Symbol. all_symbols  Errno. __errno_list`)
}

func listTexts() {
	list(gives(String), "# ` "+`to_s to_str inspect pretty_inspect name __dir__ path to_path readline readchar readpartial sysread pread string
		Array# join pack  Set# join  Integer# chr  Symbol# id2name  Regexp# source  Regexp. escape quote  MatchData# pre_match post_match
		StringScanner# peek rest  Exception# message detailed_message full_message  Random# bytes  Random. bytes urandom
		Time# strftime asctime ctime iso8601 xmlschema zone  IO. read binread  Dir. pwd getwd home tmpdir
		File. join basename dirname extname expand_path absolute_path realpath readlink
		Thread::Backtrace::Location# absolute_path base_label label  Addrinfo# inspect_sockaddr ip_address to_sockaddr unix_path
		BasicSocket# getpeername getsockname recv recv_nonblock  IPSocket. getaddress ntop pton  UDPSocket# _sockaddr_in
		Socket. gethostname pack_sockaddr_in pack_sockaddr_un sockaddr_in sockaddr_un unpack_sockaddr_un  Socket::Option# data`)
	list(maybe(gives(String)), `# gets getc read autoload?  Symbol# [] slice  String. try_convert  MatchData# match
		StringScanner# scan scan_until check check_until getch get_byte matched pre_match post_match`)
	list(givesSome(gives(String)), `# readlines caller names children  Exception# backtrace set_backtrace  File. split  Dir. entries
		Encoding. name_list  Addrinfo# getnameinfo  UNIXSocket# addr peeraddr`)
	for _, key := range []string{"Dir.[]", "Dir.glob"} {
		summaries[key] = givesArrayOf(String)
	}
}

func listObjects() {
	list(givesSelf, `# initialize_copy initialize_dup initialize_clone extend binmode flush reopen set_encoding to_io  Exception# exception
		Numeric# +@ -@ abs abs2 magnitude conj conjugate % modulo remainder  Rational# -@ abs magnitude  Complex# -@ conj conjugate
		Time# + round floor ceil utc gmtime localtime getutc getgm getlocal  IO# <<  StringIO# <<  Dir# rewind seek  Fiber# kill
		StringScanner# << concat reset terminate unscan  Enumerator::Chain# rewind  Enumerator::Product# rewind
		Module# include prepend append_features prepend_features remove_method undef_method private_class_method public_class_method
		private_constant public_constant deprecate_constant`)
	list(maybe(givesSelf), `Numeric# nonzero?`)
	list(func(n native) Type { return n.argument(0) }, `# putc pos= lineno= sync= string= __to_int  IO# close_on_exec=  StringScanner# pointer=
		Module# private protected public module_function extend_object  Hash# default_proc=  Regexp. timeout=  Array. try_convert  Hash. try_convert
		Encoding. default_external= default_internal=  GC. stress= generational_mode= interval_ratio= step_ratio=
		BasicSocket# _is_socket= do_not_reverse_lookup=  BasicSocket. do_not_reverse_lookup=`)
	list(func(n native) Type { return n.gather(n.self, n.instantiate) }, `Exception. exception  File::Stat. new  # for_fd
		Time. at now gm utc local mktime  Regexp. compile  Socket::Option. bool int  Addrinfo. ip tcp udp unix
		TCPSocket. _allocate _new_with_prelude`)
	for class, methods := range map[string]string{
		"Rational":       `# Rational to_r rationalize  Integer# quo  Numeric# quo  Time# subsec`,
		"Complex":        `# Complex to_c  Numeric# i  Complex. polar rect rectangular`,
		"Regexp":         `String# __regexp __regexp_literal  Regexp. __literal union try_convert  MatchData# regexp`,
		"Encoding":       `# encoding external_encoding  Encoding. compatible? default_external default_internal find`,
		"Time":           `File# atime ctime mtime  File. atime ctime mtime  File::Stat# atime ctime mtime`,
		"File::Stat":     `IO# stat  File. stat lstat`,
		"Fiber":          `Fiber. current`,
		"Binding":        `# binding`,
		"UnboundMethod":  `Module# instance_method public_instance_method  Method# unbind  UnboundMethod# super_method`,
		"Addrinfo":       `BasicSocket# local_address remote_address`,
		"Socket::Option": `BasicSocket# getsockopt`,
		"TCPSocket":      `TCPServer# accept accept_nonblock`,
		"UNIXSocket":     `UNIXServer# accept accept_nonblock`,
	} {
		list(givesInstance(class), methods)
	}
	list(givesSome(givesInstance("IO")), `IO. pipe`)
	list(givesSome(givesInstance("Thread::Backtrace::Location")), `# caller_locations  Exception# backtrace_locations`)
}

// listOpaque has what depends on values, or comes from code that the analysis does not follow.
func listOpaque() {
	anything := gives(Unknown)
	list(anything, `# eval class_eval class_exec module_eval module_exec catch loop at_exit method_missing
		instance_variable_get instance_variable_set remove_instance_variable singleton_class public_method singleton_method
		receiver owner super_method curry to_proc dig const_missing
		Module# class_variable_get class_variable_set remove_class_variable const_get const_set remove_const
		Class# superclass attached_object  Class. new  Proc# << >>  Method# << >>  UnboundMethod# bind bind_call  Hash# default_proc
		Binding# local_variable_get local_variable_set  Fiber# raise transfer storage  Fiber. [] []=  Exception# cause  KeyError# key
		LocalJumpError# exit_value  StopIteration# result result=  UncaughtThrowError# tag value  Errno. __errno_define
		StringScanner# scan_full search_full  Dir. chdir mktmpdir  GC. stat  Enumerator::Generator# each  Addrinfo. foreach
		Array# __index __sum __through_each  Range# __each __step __sum
		Numeric# step __step_arguments __step_next __step_plan __step_sequence __step_size  Socket::Option# linger`)
	for _, mark := range []string{"CMath# ", "CMath. "} {
		list(gives(Float|Unknown), mark+"sqrt sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp log log2 log10")
	}
	list(givesSome(anything), `# coerce divmod polar rect rectangular parameters source_location recvfrom recvfrom_nonblock
		NilClass# to_a  Time# to_a  NoMethodError# args  Module# ancestors included_modules  Module. nesting  Class# subclasses
		Encoding. list  IO. select  Process. wait2  Addrinfo# _to_array ip_unpack  Addrinfo. getaddrinfo  BasicSocket# _recvfrom
		IPSocket# addr peeraddr  Socket# accept accept_nonblock sysaccept  Socket::Option# unpack  UNIXSocket. pair socketpair
		Socket. _accept2 getaddrinfo pair socketpair unpack_sockaddr_in`)
	list(func(n native) Type { return n.hashOf(unknown, unknown) }, `# Hash  NilClass# to_h  Regexp# named_captures  ObjectSpace. count_objects`)
	list(func(n native) Type { return n.enumerator(unknown) }, `# to_enum enum_for __enum  Enumerator. product  String# __line_enum __sized_enum`)
}
