$loaded << require_relative("../first")
return
$loaded << :unreached
